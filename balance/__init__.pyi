# The public API. lazy_loader reads this file when the package is imported, and type checkers read it too.

from .api.analyses import best_talents as best_talents
from .api.analyses import sensitivity as sensitivity
from .api.analyses import solve as solve
from .api.analyses import stat_weights as stat_weights
from .api.arenas import arena as arena
from .api.bench import workbench as workbench
from .api.comparisons import baseline as baseline
from .api.comparisons import comment as comment
from .api.comparisons import compare as compare
from .api.importing import audit_log as audit_log
from .api.importing import check_claim as check_claim
from .api.importing import gear as gear
from .api.importing import import_wowsims as import_wowsims
from .api.lookups import explain as explain
from .api.lookups import listing as listing
from .api.lookups import pet as pet
from .api.pets import simulate as simulate
from .api.pets import trace as trace
from .api.rankings import families as families
from .api.rankings import family_sheet as family_sheet
from .api.rankings import rules as rules
from .api.rotations import gate as gate
from .api.rotations import rotation as rotation
from .api.servers import server as server
from .api.stored import load as load
from .api.sweeps import estimate_sweep as estimate_sweep
from .api.sweeps import sweep as sweep
from .reports.common.files import StorageError as StorageError
from .reports.run.result import Result as Result
from .scenarios.inputs.errors import ScenarioError as ScenarioError

__version__: str
