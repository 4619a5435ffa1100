"""Keeps the manual's page of every row, and its chart. A group replaces only its own section."""

from dataclasses import replace

from compare import chart, report
from compare.families import FAMILIES
from compare.native import ROOT, Libraries
from compare.report import Record, Table
from compare.workload import Group, Role, Row, Rule, each

PAGE = ROOT / "docs/performance-rows.md"
CHART = ROOT / "docs/chart.svg"

VERDICT_COLUMNS = "Floor", "Ceiling", "Verdict"
"""These stay in the report of a run. On the page they would outlast a change of the floors."""

KEPT_SHARE = 0.8
"""How much of its ratio on the page each row has to keep. Noise alone moves one by a tenth."""

HEAD = """\
# Every row

`make compare` writes this page: do not edit it. [Performance](performance.md) has the method.

- **Ratio** is the fastest peer's time over lanekit's, so above 1 lanekit wins. Where the peer is
  "f32" or "one thread", it is lanekit itself, and the chart leaves the row out.
- **Figure** is what the heading says, unless the row names something else. The
  [method](performance.md#method) for whole jobs explains those, and *near* and *far* cores.
- **Limit** is lanekit's share of what the hardware allows: a loop of as many multiply-adds, all in
  registers, a `memcpy` of as many bytes as the row's arrays hold, or one core's plain read of as
  many bytes as the weights take.
- **Error** is the Euclidean norm of the difference from the result in float64, over the norm of the
  elements that the call changes; of several arrays, the worst counts. That result comes from the
  same stored operands, so rounding weights to bf16 or int8 does not count. Whole training has no
  such result, and is [checked in other ways](performance.md#method).
"""


def update(libraries: Libraries, measured: Table, remark: str) -> None:
    """`remark` names the machine, and after a semicolon the runs."""
    sections = _read()
    sections[measured.heading] = remark, list(map(_without_verdicts, measured.records))

    parts, tables, machines = [HEAD, report.peers(libraries), "\n"], [], set()
    for table in _empty_tables(libraries):
        if table.heading in sections:
            remark, records = sections[table.heading]
            parts.append(report.section(table.heading, records, remark))
            tables.append(replace(table, records=records))
            machines.add(remark.partition(";")[0])
    PAGE.write_text("".join(parts), encoding="utf-8")
    chart.draw(tables, "\n".join(sorted(machines)), CHART)


def with_row_floors(libraries: Libraries, family: str, group: Group) -> Group:
    """Adds a floor for each row that lies far above those of its group, on the same back end."""
    remark, records = _read().get(f"{family}: {group.title}", ("", []))
    if group.against_itself or f"{report.back_end(libraries)};" not in remark:
        return group
    ratios = {record["Work"]: float(record["Ratio"]) for record in records}
    floors = {}
    for row in group.rows:
        own = (it for it in group.targets if it.rule is Rule.EACH and it.against is Role.PEER)
        present = max((target.floor for target in own if row in target.rows), default=0)
        floor = round(KEPT_SHARE * ratios.get(row.label, 0), 2)
        if isinstance(row, Row) and floor > present:
            floors[row] = floor
    return replace(group, targets=[*group.targets, *each(group.title, floors)])


def _without_verdicts(record: Record) -> Record:
    return {name: cell for name, cell in record.items() if name not in VERDICT_COLUMNS}


def _empty_tables(libraries: Libraries) -> list[Table]:
    """One for each group that exists, in the page's order."""
    return [
        Table(family.title, group.title, [], isinstance(group, Group) and not group.against_itself)
        for family in FAMILIES.values()
        for group in (make(libraries) for make in family.groups.values())
    ]


def _read() -> dict[str, tuple[str, list[Record]]]:
    """The remark and the records under each heading of the page."""
    text = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
    sections: dict[str, tuple[str, list[Record]]] = {}
    for section in text.split("\n## ")[1:]:
        heading, remark, table = section.split("\n\n")
        names, _, *rows = (line[2:-2].split(" | ") for line in table.splitlines())
        sections[heading] = remark, [dict(zip(names, row, strict=True)) for row in rows]
    return sections
