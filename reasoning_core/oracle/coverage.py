"""How much of the reasoning the engine could decide, why the rest failed, and how good the judge is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from reasoning_core.oracle.engine import knows_the_truth
from reasoning_core.oracle.findings import Finding, Trace

OUTCOMES = ("confirmed", "refuted", "judged", "unchecked", "malformed")
"""They add up to all steps: `judged` are those that only a judge decided, and `unchecked` those that nothing did."""


class Coverage:
    def __init__(self) -> None:
        self._counts = Counter[tuple[str, str]]()

    def add_steps(self, findings: Iterable[Finding]) -> None:
        counts = self._counts
        for finding in findings:
            judged = finding.verdict == "unchecked" and finding.judged in ("yes", "no")
            counts["outcomes", "judged" if judged else finding.verdict] += 1
            counts["decided_by", finding.by] += bool(finding.by)
            counts["failures", finding.fault] += bool(finding.fault)
            counts["fields_at_fault", finding.field] += finding.fault == "generation"
            counts["steps", "leaps"] += finding.skips
            counts["steps", "on_assumptions"] += bool(finding.assumed)
            if finding.judged:
                counts[f"judge_on_{finding.verdict}" if knows_the_truth(finding) else "judge", finding.judged] += 1

    def add_trace(self, trace: Trace, kept: bool) -> None:
        """Counts the trace as a whole. Its steps are added apart, as the paths of a search share them."""
        answer_only = trace.passes("answer")
        self._counts["traces", "all"] += 1
        self._counts["traces", "right_answer"] += trace.correct
        self._counts["traces", "answer_only_keeps"] += answer_only
        self._counts["traces", "answer_only_keeps_flawed"] += answer_only and trace.is_flawed
        self._counts["traces", "kept"] += kept

    def add_rejected_requests(self, count: int) -> None:
        self._counts["requests", "rejected"] += count

    def add_cut_short(self, paths: int, proof_too_long: bool) -> None:
        """What the limit on a path's length cost one question."""
        self._counts["max_steps", "paths_dropped"] += paths
        self._counts["max_steps", "proofs_too_long"] += proof_too_long

    def _group(self, group: str, names: Iterable[str]) -> dict[str, int]:
        return {name: self._counts[group, name] for name in names}

    def summary(self) -> dict[str, Any]:
        outcomes, opinions = self._group("outcomes", OUTCOMES), ("yes", "no", "unreadable")
        steps = sum(outcomes.values())
        on_true, on_false = (self._group(f"judge_on_{verdict}", opinions) for verdict in ("confirmed", "refuted"))
        asked = sum(on_true.values()) + sum(on_false.values())
        fields = sorted(name for (group, name), count in self._counts.items() if group == "fields_at_fault" and count)
        return {
            "steps": steps,
            "counts": outcomes,
            "shares": {name: count / steps if steps else None for name, count in outcomes.items()},
            "decided_by": self._group("decided_by", ("checker", "reader", "claims", "z3")),
            "leaps": self._counts["steps", "leaps"],
            "confirmed_on_assumptions": self._counts["steps", "on_assumptions"],
            "failures": self._group("failures", ("generation", "translation", "undecided")),
            "fields_at_fault": self._group("fields_at_fault", fields),
            "judge": {
                "on_unchecked": self._group("judge", opinions),
                "on_confirmed": on_true,
                "on_refuted": on_false,
                "measured_on": asked,
                "false_passes": _share_of("yes", on_false),
                "false_rejections": _share_of("no", on_true),
            },
            "traces": self._group(
                "traces", ("all", "right_answer", "answer_only_keeps", "answer_only_keeps_flawed", "kept")
            ),
            "rejected_requests": self._counts["requests", "rejected"],
            "max_steps": self._group("max_steps", ("paths_dropped", "proofs_too_long")),
        }


def _share_of(opinion: str, opinions: Mapping[str, int]) -> float | None:
    return opinions[opinion] / total if (total := sum(opinions.values())) else None


def coverage_table(summaries: Mapping[str, Mapping[str, Any]]) -> str:
    """One line for each summary, under its name."""
    errors = ["generation", "translation"]
    rows = [["", "steps", *OUTCOMES, "leaps", *(f"{kind} errors" for kind in errors)]]
    rows[0] += ["judge's false passes", "flawed/right", "kept"]
    for name, one in summaries.items():
        judge, traces = one["judge"], one["traces"]
        on_false = sum(judge["on_refuted"].values())
        shares = ["-" if share is None else f"{share:.1%}" for share in one["shares"].values()]
        rows.append(
            [
                "".join(filter(str.isprintable, name))[:60],
                str(one["steps"]),
                *shares,
                str(one["leaps"]),
                *(str(one["failures"][kind]) for kind in errors),
                f"{judge['false_passes']:.0%} of {on_false}" if on_false else "-",
                f"{traces['answer_only_keeps_flawed']}/{traces['answer_only_keeps']}",
                f"{traces['kept']}/{traces['all']}",
            ]
        )
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
