"""All that the benchmark runs. Each family keeps its workloads and their targets in a file of its own."""

import clue_workloads
import curve_join_workloads
import curve_workloads
import globe_workloads
import hamming_workloads
import plan_node_workloads
import point_workloads
from against_cpu import GpuWorkload
from against_plane import Twin
from against_postgis import Workload
from plan_node import Overhead
from rows_against_cpu import RowsWorkload
from scaling import Scaling

AGAINST_POSTGIS: list[Workload] = [
    *curve_workloads.AGAINST_POSTGIS,
    *curve_join_workloads.AGAINST_POSTGIS,
    *point_workloads.AGAINST_POSTGIS,
    *clue_workloads.AGAINST_POSTGIS,
    *hamming_workloads.AGAINST_POSTGIS,
    *plan_node_workloads.AGAINST_POSTGIS,
]

ON_THE_GPU: list[GpuWorkload | RowsWorkload] = [
    *curve_workloads.ON_THE_GPU,
    *curve_join_workloads.ON_THE_GPU,
    *point_workloads.ON_THE_GPU,
    *clue_workloads.ON_THE_GPU,
    *hamming_workloads.ON_THE_GPU,
]

ON_THE_GLOBE: list[Twin] = globe_workloads.TWINS

SCALING: list[Scaling] = [*curve_join_workloads.SCALING]

OVERHEADS: list[Overhead] = [*plan_node_workloads.OVERHEADS]
