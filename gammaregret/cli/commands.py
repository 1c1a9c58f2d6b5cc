"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .._base.errors import InputError
from .._base.signals import interruptible
from ..records import Options, Report
from ..reports.outputs import complain, require_outputs, write_json
from .options import (
    Average,
    Effort,
    Gamma,
    Horizon,
    Html,
    Json,
    Like,
    Outcome,
    Seed,
    Seeds,
    Source,
    Steps,
    Timeout,
    Tolerance,
    Workers,
    mdp_from,
    mdp_words,
    setting_from,
)

UNEXPECTED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="The theorems of reinforcement learning, as tests that can fail.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command(context_settings={"ignore_unknown_options": True})  # A formula may start with a minus.
def check(
    formula: Annotated[
        str, Argument(help="A statement in LaTeX, such as '\\sqrt{x + y} \\le \\sqrt{x} + \\sqrt{y}'.")
    ],
    given: Annotated[
        list[str] | None, Option(metavar="FACT", help="Facts, parted by semicolons. It may be repeated.")
    ] = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    json: Json = None,
    html: Html = None,
) -> None:
    """Prove a formula, or refute it with an exact counterexample."""
    from ..reports.tables import print_formula
    from ..runner.formulas import check_formula, written_formula

    require_outputs({"--json": json, "--html": html})
    report = check_formula(claim := written_formula(formula, given or []), Options(seed, effort))
    write_json(json, report.to_json())
    print_formula(_console(json), report.records[0])
    if html is not None:
        from ..reports.html.page import write_report

        write_report(html, report, claims=[claim])
    raise typer.Exit(_status(report))


@app.command()
def verify(
    patterns: Annotated[
        list[str] | None,
        Argument(help="Globs over ids, such as 'liu/lem-5.*', or files or folders of claims, or FILE::name."),
    ] = None,
    library: Annotated[bool, Option("--library", help="Check the library of classic results.")] = False,
    effort: Effort = "standard",
    seed: Seed = 0,
    workers: Workers = None,
    stored: Annotated[bool, Option(help="Try saved witnesses and stored examples before searching.")] = True,
    mdp: Annotated[
        str | None, Option(metavar="SOURCE", help="Try the claims about tabular MDPs on this one alone.")
    ] = None,
    gamma: Annotated[
        float | None, Option(metavar="G", help="For --mdp. Without it, the file's own, or 0, 0.5 and 0.9.")
    ] = None,
    horizon: Horizon = None,
    average: Average = False,
    outcome: Outcome = None,
    json: Json = None,
    html: Html = None,
    benchmark: Annotated[
        Path | None, Option(metavar="F", help="For --html: pytest-benchmark's JSON of the kernel update.")
    ] = None,
    timeout: Timeout = 600,
) -> None:
    """Try to refute claims: the ledger without the library, unless some are named."""
    from ..collection.catalogue import shipped_ids
    from ..reports.progress import Display
    from ..reports.tables import print_verdicts
    from ..runner.own_mdps import own_mdps
    from ..runner.verifying import selection_of, verify

    require_outputs({"--json": json, "--html": html}, [mdp, benchmark])
    if html is not None:
        from ..reports.html.costs import read_costs
        from ..reports.html.page import write_report

        costs = None if benchmark is None else read_costs(benchmark)
    elif benchmark is not None:
        raise InputError("--benchmark is an option of --html")
    words = mdp_words(mdp, gamma, horizon, average, outcome)
    mdps = [] if mdp is None else own_mdps(mdp, setting_from(gamma, horizon, average), outcome)
    selection = selection_of([*(patterns or []), *(shipped_ids(library=True) if library else [])], mdps)
    with Display(console := _console(json)) as display:
        report = verify(selection, Options(seed, effort, workers, timeout, stored, words), display, mdps)
    if report.records:
        notes = mdps[0].notes if mdps else ()
        write_json(json, report.to_json())
        try:
            print_verdicts(console, report.records)
            for note in notes:
                console.print(note)
        finally:  # What stopped this command may have closed its pipe too.
            if html is not None:
                write_report(html, report, costs, [*report.warnings, *notes])
    raise typer.Exit(_status(report))


@app.command()
def paper(
    main: Annotated[Path, Argument(help="The paper's main .tex file.")],
    claims: Annotated[
        list[str] | None, Argument(help="Files or folders of claims, which label= ties to its statements.")
    ] = None,
    hints: Annotated[
        Path | None, Option(metavar="F", help="Hints to add to those in the paper's comments.")
    ] = None,
    tex: Annotated[Path | None, Option(metavar="F", help="Write a table for the appendix here.")] = None,
    json: Json = None,
    html: Html = None,
    scaffold: Annotated[
        Path | None,
        Option(metavar="F", help="Write suggested hints here or, to a .py file, a skeleton for each result."),
    ] = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    workers: Workers = None,
    timeout: Timeout = 600,
) -> None:
    """Proofread a LaTeX paper's steps, check those with hints or claims, and show what rests on what."""
    from ..reports.progress import Display
    from ..runner.papers import check_paper, read_with_table
    from .paper import Outputs

    outputs = Outputs(json, tex, html, scaffold)
    outputs.require(main)
    manuscript = read_with_table(main, tex)
    require_outputs({"--json": json, "--html": html}, [*manuscript.files, hints])
    with Display(console := _console(json)) as display:
        options = Options(seed, effort, workers, timeout)
        coverage = check_paper(manuscript, claims or [], options, display, hints, outputs.suggests)
    outputs.write(console, main.name, coverage)
    raise typer.Exit(_status(coverage.whole_report))


@app.command()
def show(
    id: Annotated[
        str | None,
        Argument(help="A claim of the ledger, or FILE::name. A file, a glob or nothing gives a list."),
    ] = None,
    values: Annotated[list[str] | None, Argument(help="For its bound, as in S=10 A=4 gamma=0.9.")] = None,
) -> None:
    """Print a claim, what its proof uses, and where its bound becomes informative."""
    from .show import show

    if unloadable := show(_console(), [] if id is None else [id, *(values or [])]):
        raise InputError("; ".join(unloadable))


@app.command()
def replay(
    witness: Annotated[Path, Argument(help="A file under .gammaregret/witnesses.")],
    claims: Annotated[
        Path | None, Option(metavar="FILE", help="The claim's file, for a witness from elsewhere.")
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="For a witness of check_agent: another agent to try on it.")
    ] = None,
    like: Like = None,
    timeout: Timeout = 600,
) -> None:
    """Run a claim again on the instance in a witness."""
    from ..reports.tables import print_details
    from ..runner.replaying import Replay, replay

    record = replay(Replay(witness, claims, agent, like), timeout)
    print_details(_console(), record)
    raise typer.Exit(0 if record.as_expected else UNEXPECTED)


@app.command()
def check_agent(
    agent: Annotated[str, Argument(help="Such as mine.py::MyAgent:eta=0.1, or package.module::MyAgent.")],
    like: Like = None,
    optimistic: Annotated[bool, Option("--optimistic", help="Its values must never fall below Q*.")] = False,
    tolerance: Tolerance = 1e-6,
    gamma: Annotated[float | None, Option(metavar="G", help="This discount alone.")] = None,
    horizon: Horizon = None,
    average: Average = False,
    effort: Effort = "standard",
    seed: Seed = 0,
    json: Json = None,
) -> None:
    """Check that an agent follows the protocol, and that it is the algorithm that it is meant to be."""
    from .check_agent import check_named, print_check

    require_outputs({"--json": json})
    setting = setting_from(gamma, horizon, average)
    options = {"tolerance": tolerance, "setting": setting, "seed": seed, "effort": effort}
    row = check_named(agent, like, optimistic=optimistic, **options)
    print_check(_console(json), row)
    names = {"agent": agent, "like": like, "verdict": row.verdict}
    write_json(json, Report(Options(seed, effort), [row]).to_json() | names)
    raise typer.Exit(0 if row.as_expected else UNEXPECTED)


@app.command()
def solve(
    mdp: Source,
    gamma: Gamma = None,
    horizon: Horizon = None,
    average: Average = False,
    outcome: Outcome = None,
    json: Json = None,
) -> None:
    """Print the optimal values and actions of an MDP, with a certified error."""
    from .solve import print_solution, solution_of

    require_outputs({"--json": json}, [mdp])
    document = solution_of(
        mdp_from(mdp, setting_from(gamma, horizon, average), outcome), stages=json is not None
    )
    print_solution(_console(json), document)
    write_json(json, document)


@app.command()
def run(
    mdp: Source,
    agent: Annotated[
        list[str],
        Option(
            metavar="NAME", help="Such as q-learning:epsilon=0.1, or mine.py::MyAgent. It may be repeated."
        ),
    ],
    steps: Steps,
    gamma: Gamma = None,
    horizon: Horizon = None,
    average: Average = False,
    seeds: Seeds = 10,
    outcome: Outcome = None,
    workers: Workers = None,
    plot: Annotated[
        Path | None, Option(metavar="F", help="Draw regret against T, as .png, .svg or .pdf.")
    ] = None,
    json: Json = None,
) -> None:
    """Play agents on an MDP, and print their regret beside the bound."""
    from ..collection.inputs import for_agents
    from ..runs.regrets import run_agents
    from .run import plot_runs, print_runs

    require_outputs({"--json": json, "--plot": plot}, [mdp])
    if plot is not None:
        from ..reports.plots import require_format

        require_format(plot)
    played = for_agents(mdp_from(mdp, setting := setting_from(gamma, horizon, average), outcome))
    result = run_agents(played, agent, steps, seeds, workers)
    if setting is None:
        result.notes.append(f"These runs are at {played.setting}, the file's own discount.")
    print_runs(_console(json), result)
    write_json(json, result.to_json())
    if plot is not None:
        plot_runs(result, plot)


@app.command()
def control(
    agent: Annotated[
        str,
        Option(
            metavar="NAME", help="linear, gaussian, tuned, dqn, one such as double-q, or mine.py::MyAgent."
        ),
    ],
    envs: Annotated[list[str] | None, Argument(help="Gymnasium ids. The thesis's four unless given.")] = None,
    seeds: Seeds = 20,
    first_seed: Seed = 0,
    workers: Workers = None,
    json: Json = None,
) -> None:
    """Rerun Table 5.1 of Liu (2022): train for 1,000 steps, then evaluate over 100 episodes."""
    from ..runs.control import control
    from .run import print_returns

    require_outputs({"--json": json})
    result = control(envs or [], agent, range(first_seed, first_seed + seeds), workers)
    print_returns(_console(json), result)
    write_json(json, result.to_json())


@app.command()
def sweep(
    plan: Annotated[Path, Argument(help="A TOML file that lists mdps, agents, a setting, steps and seeds.")],
    out: Annotated[
        Path, Option(metavar="DIR", help="Where results are kept. A second call goes on from them.")
    ],
    workers: Workers = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster to run on.")] = None,
) -> None:
    """Run a grid of MDPs, agents, settings, lengths and seeds, and fit the exponents of regret."""
    from ..sweep import sweep

    if workers is not None and scheduler is not None:
        raise InputError("give --workers or --scheduler, not both: a cluster has workers of its own")
    raise typer.Exit(0 if sweep(_console(), plan, out, workers, scheduler) else UNEXPECTED)


def _status(report: Report) -> int:
    """It also says why the run is incomplete."""
    for cause in report.incomplete:
        complain(cause)
    if report.incomplete:
        return INTERRUPTED if report.interruption else BAD_INPUT
    return 0 if all(record.as_expected for record in report.records) else UNEXPECTED


def _console(json: Path | None = None) -> Any:
    from ..reports.tables import terminal

    return terminal(stderr=str(json) == "-")


def main(arguments: list[str] | None = None) -> int:
    """Run a command and give its exit status. Bad input gets one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A console may lack γ or ≤.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None:  # The process is ours. Most objects in it are libraries, and never garbage.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        with interruptible():
            return (
                app((sys.argv[1:] if arguments is None else arguments) or ["--help"], standalone_mode=False)
                or 0
            )
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except typer.TyperException as error:
        cause = error.format_message()
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except InputError as error:
        cause = str(error)
    except MemoryError as error:
        cause = f"this needs more memory than there is. {error}"
    complain(cause)
    return BAD_INPUT
