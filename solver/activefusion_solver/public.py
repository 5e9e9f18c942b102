"""What the server and the command line may use of the solver, beside the documented calls.

They import from here and from no inner module, as an import-linter contract checks, so the solver
can be rearranged without touching them. These names are no promise to other programs.

To add a name, import it in the `TYPE_CHECKING` block below; nothing else lists it. That block never
runs. A name's module is imported when the name is first asked for (PEP 562), so that `--help` loads
no NumPy and each command loads only its own subject.
"""

import ast
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from activefusion_solver import examples, figures
    from activefusion_solver.analyses import ANALYSES
    from activefusion_solver.api.files import (
        load,
        save,
        with_sensors,
        with_tests_as_sensors,
        write_file,
    )
    from activefusion_solver.api.locating import open_items
    from activefusion_solver.decision.schema import (
        DecisionPolicy,
        EvidenceOptions,
        Inference,
        Solution,
    )
    from activefusion_solver.dynamic.persistence import over_time, watched
    from activefusion_solver.dynamic.schema import PersistOptions
    from activefusion_solver.errors import Flaw, InputError, StoppedError, did_you_mean, quoted
    from activefusion_solver.examples import list_examples
    from activefusion_solver.examples.generators import paper_style
    from activefusion_solver.explanation.parameters import (
        Parameter,
        as_parameter,
        read_parameter,
        with_parameters,
    )
    from activefusion_solver.explanation.schema import (
        ActionRule,
        DecisionAccount,
        Explanation,
        Frontier,
        Placement,
        RiskProfiles,
        RocCurve,
        ScoreBand,
        ScoreRange,
        ScoreTerm,
        Sweep,
        SweepMap,
        Tornado,
        Uncertainty,
    )
    from activefusion_solver.field_help import field_help
    from activefusion_solver.figures import percent
    from activefusion_solver.formats import native
    from activefusion_solver.formats.catalogue import HEADINGS as CATALOGUE_HEADINGS
    from activefusion_solver.formats.catalogue import apply_catalogue
    from activefusion_solver.formats.column_sensors import HEADINGS as COLUMN_SENSOR_HEADINGS
    from activefusion_solver.formats.column_sensors import read_column_sensors
    from activefusion_solver.formats.costs import COST_HEADINGS, SENSOR_HEADINGS
    from activefusion_solver.formats.drawn_tests import convert_tests
    from activefusion_solver.formats.impacts import IMPACT_HEADINGS, impact_document, read_impacts
    from activefusion_solver.formats.places import PLACE_HEADINGS
    from activefusion_solver.formats.reading import import_model
    from activefusion_solver.formats.scenario_table import (
        MAX_SCENARIO_FILE_BYTES,
        ScenarioTable,
        read_scenarios,
    )
    from activefusion_solver.formats.scenarios import columns_named, scenario_document
    from activefusion_solver.formats.sheets import Names, Sheet, read_sheet, write_csv
    from activefusion_solver.formats.sheets.headings import bare_heading, other_unit
    from activefusion_solver.formats.sheets.names import fold
    from activefusion_solver.formats.sheets.numbers import parse_number
    from activefusion_solver.formats.table_views import (
        TableColumn,
        TableRows,
        table_columns,
        table_rows,
    )
    from activefusion_solver.formats.writing import Format, check_writable, write_model
    from activefusion_solver.horizon.schema import Condition, PlanOverTime, RuleList, Schedule
    from activefusion_solver.learning.learn import learn_from
    from activefusion_solver.learning.money import COSTS_HEADINGS, read_column_costs
    from activefusion_solver.learning.schema import (
        MAX_SOURCES,
        BuildOptions,
        BuiltModel,
        ColumnSummary,
        Learning,
        LearnSettings,
        RowChange,
    )
    from activefusion_solver.learning.structure import build_model
    from activefusion_solver.learning.summary import likely_kind, summarise
    from activefusion_solver.matching.matching import Matching, expected_headings
    from activefusion_solver.matching.schema import MatchOptions, SourceMatch
    from activefusion_solver.model.diagram import Model
    from activefusion_solver.model.document import (
        Cell,
        ChanceNode,
        DecisionNode,
        Document,
        Finding,
        Node,
        ParameterDefinition,
        Previous,
        Question,
        Sensor,
        Table,
        UtilityNode,
        WrittenDocument,
        WrittenNode,
        is_numeric,
        parse_document,
    )
    from activefusion_solver.model.findings import as_text as finding_as_text
    from activefusion_solver.model.findings import checked as checked_finding
    from activefusion_solver.model.findings import from_text as finding_from_text
    from activefusion_solver.model.findings import with_states_renamed
    from activefusion_solver.model.formula_report import FormulaReport, report_formulas
    from activefusion_solver.model.identity import (
        node_identities,
        parameter_identities,
        state_identities,
    )
    from activefusion_solver.model.impact_table import ImpactTable
    from activefusion_solver.model.parameter_values import find_parameter
    from activefusion_solver.model.question import parse_options, with_question
    from activefusion_solver.model.renaming import with_renamed_formulas
    from activefusion_solver.model.resolution import Resolution
    from activefusion_solver.model.table_checks import discrete_parents
    from activefusion_solver.model.table_data import TableData
    from activefusion_solver.model.table_packing import pack_table, unpack_table
    from activefusion_solver.model.validation import find_flaws
    from activefusion_solver.monitoring.live import LiveModel, OpenStep
    from activefusion_solver.monitoring.log_sheet.reading import Log, log_headings
    from activefusion_solver.monitoring.log_sheet.schema import LogOptions, LogPreview
    from activefusion_solver.monitoring.look_ahead import LookAhead
    from activefusion_solver.monitoring.schema import (
        Advice,
        Checkpoint,
        LiveOptions,
        Outlook,
        Readings,
        RunNode,
        RunStep,
        SimulatedMean,
        StrategyComparison,
        Track,
        TrackedStep,
    )
    from activefusion_solver.multiresolution import views
    from activefusion_solver.multiresolution.comparison import (
        SearchComparison,
        SimulatedSetting,
        SimulationOptions,
        compare_searches,
    )
    from activefusion_solver.multiresolution.hierarchy import ROOT
    from activefusion_solver.multiresolution.items import Items
    from activefusion_solver.multiresolution.reading import HEADINGS as ITEM_HEADINGS
    from activefusion_solver.multiresolution.reading import read_items
    from activefusion_solver.multiresolution.samples import SAMPLES, sample
    from activefusion_solver.multiresolution.schema import (
        Answer,
        Layout,
        LocateOptions,
        SearchSummary,
    )
    from activefusion_solver.multiresolution.search import AnsweredQuery, Cluster, ItemSearch
    from activefusion_solver.multiresolution.simulation import GroundTruth
    from activefusion_solver.multiresolution.views import ClusterView
    from activefusion_solver.outcomes.schema import CostEffectiveness
    from activefusion_solver.plans.schema import PlanNode, SequentialPlan
    from activefusion_solver.progress import Monitor, Progress
    from activefusion_solver.research_value.schema import Research
    from activefusion_solver.schema import (
        Options,
        Output,
        Record,
        Result,
        complaint,
        first_errors,
        place_in_words,
    )
    from activefusion_solver.search.schema import Method, Optimality, SetValue, Unit
    from activefusion_solver.selection.schema import RankedSet, Selection
    from activefusion_solver.value.schema import ProblemOptions, Totals, Valuation

else:
    # Hidden from the type checker, which would otherwise accept any name from this module.
    def __getattr__(name: str) -> object:
        if name not in _homes():
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        module, own_name = _homes()[name]
        return getattr(__import__(module, fromlist=[own_name]), own_name)


@cache
def _homes() -> dict[str, tuple[str, str]]:
    """Map each name that the `TYPE_CHECKING` block imports to its module and its name there."""
    statements = ast.parse(Path(__file__).read_bytes()).body
    block = next(each for each in statements if isinstance(each, ast.If))
    return {
        alias.asname or alias.name: (str(line.module), alias.name)
        for line in block.body
        if isinstance(line, ast.ImportFrom)
        for alias in line.names
    }
