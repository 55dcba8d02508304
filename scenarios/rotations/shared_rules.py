"""The rules that every spec is played by. Their values are the labels in results and in docs/rotations.md."""

from enum import StrEnum


class Rule(StrEnum):
    LIST_ORDER = "R1"
    UPKEEP = "R2"
    EXECUTE = "R3"
    SEVERAL_TARGETS = "R4"
    HEALING = "R5"
    THREAT = "R6"
    INTERRUPTS_AND_CONTROL = "R7"
    DEFENSIVES = "R8"
    RESOURCES = "R9"
    COMBO_POINTS = "R10"
    LONG_COOLDOWNS = "R11"
    RESOURCE_GAINS = "R12"
    MELEE_REACH = "R13"
    DEFAULT_LIST = "R14"
