# For bots that Cython compiles: `cimport orchestrator.tuxanci` makes their calls direct.
from core_ext.tuxanci.things cimport Item, Shot, Tux
from core_ext.tuxanci.view cimport View
