"""Ask a model about the last build's items, and store its opinions. A build never does this by itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from pipeline.annotation.pair_decisions import read_pair_decisions
from pipeline.duplicates import list_candidate_pairs
from pipeline.models.asker import Asker
from pipeline.models.model import Model
from pipeline.models.stored_work import StoredWork, open_stored_work
from pipeline.models.work import Limits
from pipeline.opinions import blind_answers, pair_judging
from pipeline.opinions.blind_answers import BlindAnswer, BlindExam
from pipeline.opinions.model_names import clean_model_name
from pipeline.opinions.pair_judging import PairExam, PairVerdicts
from pipeline.opinions.pair_verdicts import SORTED_ENDS, add_pair_verdicts
from pipeline.opinions.stored import OPINIONS, add_opinions
from pipeline.project import Project, lock_project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import read_receipt, scan_table
from pipeline.tables.result import ROW_ID
from pipeline.tables.seeded import draw_lots
from pipeline.util.terminal import phrase_count, say
from schemas.errors import UserError
from schemas.ledger import DISPUTES, Reason

# Held items that people are still to work on, or that may yet be released.
WORTH_CHECKING = (*DISPUTES, Reason.AWAITING_VOTES, Reason.DEV_TWIN)
COLUMNS = ("id", "lasting_id", "subdomain", "question", "options", "answer")


@dataclass(frozen=True)
class CheckRun:
    """The model to ask, and how much this run may ask it."""

    model: Model
    limits: Limits
    max_calls: int
    # Ask again where the model refused or gave only useless replies.
    retry_failed: bool = False

    @property
    def public_name(self) -> str:
        """A local server may name its model by a whole path, which must not reach the card."""
        return clean_model_name(self.model.name)


def check_keys(project: Project, run: CheckRun) -> list[str]:
    """Have the model answer each item blind. Returns the sentences that say what was done."""
    with lock_project(project):
        items = list_items(project)
    # In a seeded order, so that a run that stops at its cap has checked a fair sample.
    items = items.sort(draw_lots(items["lasting_id"], project.settings.seed, "check"))
    exam = BlindExam(items, project.profile)
    with open_stored_work(project, run.model, "check", BlindAnswer, exam.write_job, blind_answers.is_usable) as work:
        keys = exam.list_keys(project.settings.seed, [*work.list_keys(), *work.list_batched_keys()])
        try:
            remarks = _ask(project, run, work, list(dict.fromkeys(keys)), "check {}", "item")
        finally:
            rows = [
                (id_, run.public_name, exam.read_option(key, reply), reply.confidence, reply.defect)
                for id_, key in zip(items["lasting_id"], keys, strict=True)
                if (reply := work.find(key))
            ]
            add_opinions(project, pl.DataFrame(rows, OPINIONS, orient="row"))
    return [f"{run.model.name} has checked {len(rows):,} of {phrase_count(items.height, 'item')}.", *remarks]


def check_pairs(project: Project, run: CheckRun) -> list[str]:
    """Have the model judge the possible duplicates. Returns the sentences that say what was done."""
    with lock_project(project):
        items = list_items(project)
        pairs = _list_undecided_pairs(items, project)
    exam = PairExam(items, pairs, project.profile)
    with open_stored_work(project, run.model, "pairs", PairVerdicts, exam.write_job, pair_judging.is_usable) as work:
        answered = [*(key for key in work.list_keys() if work.find(key)), *work.list_batched_keys()]
        try:
            size = f"judge {{}} of up to {pair_judging.PAIRS_IN_A_CALL} pairs"
            remarks = _ask(project, run, work, exam.list_keys(answered, work.list_keys()), size, "group")
        finally:
            replies = ((key, reply) for key in work.list_keys() if (reply := work.find(key)))
            found = dict(pair for key, reply in replies for pair in pair_judging.read_verdicts(key, reply))
            judged = pairs.select(
                pl.col("a", "b").replace(items["id"], items["lasting_id"]),
                model=pl.lit(run.public_name),
                verdict=pl.Series([found.get(digest) for digest in exam.digests], dtype=pl.String),
            ).drop_nulls("verdict")
            add_pair_verdicts(project, judged)
    same = judged.filter(verdict="same").height
    counts = f"{judged.height:,} of {phrase_count(pairs.height, 'undecided pair')}"
    return [f"{run.model.name} has judged {counts}, and takes {same:,} of them for duplicates.", *remarks]


def list_items(project: Project) -> pl.DataFrame:
    """One copy of each released item, in its released wording, and of each item that waits for people."""
    if not project.ledger.exists() or read_receipt(project, "release") is None:
        raise UserError(f"The project has not been built; run `imtihan build {project.typed}` first.")
    released = scan_table(project, "release").select(COLUMNS).collect()
    ledger = pl.read_parquet(project.ledger, glob=False)
    held = ledger.filter(pl.col("reason").is_in(list(map(str, WORTH_CHECKING)))).select(ROW_ID)["id"]
    waiting = scan_table(project, "exact dedup").select(COLUMNS).filter(is_among("id", held)).collect()
    items = pl.concat([released, waiting]).unique("id", keep="first", maintain_order=True)
    if items.is_empty():
        raise UserError(f"There are no items to check; `imtihan status {project.typed}` says what they wait for.")
    return items


def _list_undecided_pairs(items: pl.DataFrame, project: Project) -> pl.DataFrame:
    """The build's own review list and then the wider one, with the ids of `items`."""
    groups = scan_table(project, "fuzzy dedup").select("id", "item_id").collect()
    leaders = groups.filter(is_among("id", items["id"])).unique("item_id", keep="first", maintain_order=True)
    names = groups.join(leaders, on="item_id", suffix="_checked")

    def rename(pairs: pl.DataFrame) -> pl.DataFrame:
        ends = pl.col("a", "b").replace_strict(names["id"], names["id_checked"], default=None, return_dtype=pl.String)
        return pairs.select(ends).filter(pl.col("a") != pl.col("b")).select(**SORTED_ENDS)

    review = scan_table(project, "consolidate", "review").collect()
    pairs = pl.concat([rename(review), rename(list_candidate_pairs(items, project.profile))])
    decided = rename(read_pair_decisions(project))
    return pairs.unique(maintain_order=True).join(decided, on=["a", "b"], how="anti", maintain_order="left")


def _ask(
    project: Project, run: CheckRun, work: StoredWork[Any], keys: Sequence[str], purpose: str, noun: str
) -> list[str]:
    """Make the calls within the cap, and say why any key has no good reply. `purpose` has {} for the count."""
    if run.retry_failed:
        work.forget_faults()
    with Asker(project, run.model, work, run.limits) as asker:
        jobs = asker.list_jobs(keys)
        chosen = jobs[: max(0, run.max_calls - len(asker.pending))]
        if left := len(jobs) - len(chosen):
            estimate = asker.spending.describe_estimate([job.request for job in jobs], batch=run.limits.batch)
            say(f"To {purpose.format(phrase_count(len(jobs), noun))} would cost {estimate}.")
        asker.announce(chosen, purpose.format(phrase_count(len(chosen), noun)))
        asker.run(chosen)
        if not work.list_keys():
            asker.fail_if_all_rejected()
    causes = Counter(cause for _, cause in asker.delayed.values())
    remarks = [f"Left for a later run: {phrase_count(count, noun)}, because {why}." for why, count in causes.items()]
    if left:
        remarks.append(
            f"The cap of {run.max_calls:,} left {phrase_count(left, noun)}; run this again, or raise --max-calls."
        )
    faults = Counter(fault for key in keys if key not in asker.delayed and (fault := work.find_fault(key)))
    remarks += [
        f"No usable reply for {phrase_count(count, noun)}, because {fault}; try another model, or --retry-failed."
        for fault, count in faults.items()
    ]
    return remarks
