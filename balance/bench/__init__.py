"""The workbench: a page on which a designer moves a number and watches every family respond.

It holds no rule of the game and no statistics. `questions.py` builds the requests that the command line builds, and the
views show their results with Bokeh.
"""
