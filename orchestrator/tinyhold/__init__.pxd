# For bots that Cython compiles: `cimport orchestrator.tinyhold` makes their calls direct.
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.view cimport View
