"""Stores the stock rows in scenarios/data/server again, as is needed when a bundled row gains a spell id.

python tests/own_server/store_stock.py DUMPS_FOLDER DBC_FOLDER

Give it a stock server's SQL dumps and the client's own DBC files. It keeps figures, names and labels.
Read the diff: dumps that lack the server's later updates undo the rows that those changed.
"""

import sys

from petbalance.jobs.game import load_game
from petbalance.scenarios.importers.server.loading import rows_of
from petbalance.scenarios.importers.world.stock import write_stock

if __name__ == "__main__":
    write_stock(rows_of(load_game(sys.argv[1:] or sys.exit(__doc__))))
