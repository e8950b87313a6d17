"""Runs as JUnit XML, which CI services show. Each run is a test."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from sayso.evals.report import causes, what_happened
from sayso.evals.running import Run
from sayso.operations.terminal import plain


def junit_xml(suite_name: str, runs: Sequence[Run], not_run: Sequence[str]) -> bytes:
    """All text goes through `plain`, since XML has no way to write most control characters."""
    outcomes, suite_name = Counter(run.outcome for run in runs), plain(suite_name)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=suite_name,
        tests=str(len(runs) + len(not_run)),
        failures=str(outcomes["fail"]),
        errors=str(outcomes["error"]),
        skipped=str(len(not_run)),
        time=f"{sum(run.seconds for run in runs):.3f}",
    )
    repeats = Counter[str]()

    def add_test(name: str, seconds: float) -> ElementTree.Element:
        repeats[name] += 1
        name = plain(name if repeats[name] == 1 else f"{name} (run {repeats[name]})")
        return ElementTree.SubElement(
            suite, "testcase", classname=suite_name, name=name, time=f"{seconds:.3f}"
        )

    for run in runs:
        test = add_test(run.case.name, run.seconds)
        if run.outcome == "pass":
            ElementTree.SubElement(test, "system-out").text = "\n".join(what_happened(run))
        else:
            tag = "error" if run.error else "failure"
            problem = ElementTree.SubElement(test, tag, message=causes(run)[0])
            problem.text = "\n".join([*causes(run), "", *what_happened(run)])
    for name in not_run:
        ElementTree.SubElement(add_test(name, 0), "skipped")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
