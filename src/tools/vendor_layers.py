#!/usr/bin/env python3
"""usage: vendor_layers.py [FOLDER]

Turns the tables of src/catalog/vendor into one INI layer for each CPU, in src/catalog/generated or
FOLDER. A layer is a set of (section, key, value) entries. Those that a whole family of CPUs shares
move to the family's file, which its members inherit.
"""
import ast
import csv
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

CATALOG = Path(__file__).resolve().parent.parent / "catalog"

# A family comes after the families that it contains.
FAMILIES = {
    "haswell": "hsw hsx",
    "broadwell": "bdw bdx",
    "before_skylake": "haswell broadwell",
    "skylake_server": "skx clx",
    "skylake": "skl skylake_server",
    "icelake_client": "icl rkl",
    "sunny_cove": "icelake_client icx tgl",
    "sapphire_rapids": "spr emr",
    "golden_cove_server": "sapphire_rapids gnr",
    "golden_cove_client": "adl_p mtl_p",
    "golden_cove": "golden_cove_server golden_cove_client",
    "lion_cove": "lnl_p arl_p",
    "since_lion_cove": "lion_cove ptl_p",
    "crestmont_server": "srf grr",
    "crestmont_client": "mtl_e arl_lpe",
    "crestmont": "crestmont_server crestmont_client",
    "skymont": "lnl_e arl_e",
    "darkmont": "ptl_e cwf",
    "since_skymont": "skymont darkmont",
    "tremont": "ehl snr",
    "before_zen4": "zen1 zen2 zen3",
    "since_zen4": "zen4 zen5",
    "arm_v8": "a76 a77 a78 x1 n1 v1",
    "arm_v9": "a710 a715 x2 x3 n2 n2_r0p0 v2",
    "arm_v9_2": "a720 x4 n3 v3",
    "c1_big": "c1_premium c1_ultra",
    "c1": "c1_big c1_pro",
    "ampere": "ampereone ampereonex",
}

# Nodes that the CPU files already compute under another name, with fallbacks for guests.
SAME_AS = {
    "retiring": "retiring_pct",
    "bad_speculation": "bad_spec_pct",
    "frontend_bound": "frontend_pct",
    "backend_bound": "backend_pct",
    "smt_contention": "smt_pct",
    "light_operations": "light_ops_pct",
    "heavy_operations": "heavy_ops_pct",
    "branch_mispredicts": "mispredict_pct",
    "machine_clears": "machine_clear_pct",
    "fetch_latency": "fetch_latency_pct",
    "fetch_bandwidth": "fetch_bandwidth_pct",
    "memory_bound": "memory_bound_pct",
    "core_bound": "core_bound_pct",
    "resource_bound": "resource_bound_pct",
    "retiring_from_fastpath": "light_ops_pct",
    "retiring_from_microcode": "heavy_ops_pct",
    "bad_speculation_from_mispredicts": "mispredict_pct",
    "bad_speculation_from_pipeline_restarts": "machine_clear_pct",
    "frontend_bound_by_latency": "fetch_latency_pct",
    "frontend_bound_by_bandwidth": "fetch_bandwidth_pct",
    "backend_bound_by_memory": "memory_bound_pct",
    "backend_bound_by_cpu": "core_bound_pct",
    "frontend_stalled_cycles": "frontend_stall_pct",
    "backend_stalled_cycles": "backend_stall_pct",
}

# Where the CPU file has no formula for such a metric, it gets the vendor's. "*" stands for all.
VENDOR_DEFINES = {
    "hsw hsx bdw bdx": "memory_bound heavy_operations",
    "icl icx tgl rkl": "heavy_operations",
    "ehl zen6 n3 v3 c1_pro c1_premium c1_ultra": "*",
}

# These have no tree of their own. They get the two levels that the kernel names in sysfs.
SYSFS_TREE = "generic nvl_p nvl_e snr"

# Names in formulas for which hwtop has its own.
OWN_NAMES = {
    "cpu_clk_unhalted.thread": "cycles",
    "cpu_clk_unhalted.core": "cycles",
    "ls_not_halted_cyc": "cycles",
    "cpu_cycles": "cycles",
    "inst_retired.any": "instructions",
    "slots": "all_slots",
    "core_clks": "core_cycles",
    "core_ghz": "ghz",
}

# The kernel's sysfs names, which a guest may lack although the raw codes would open.
SYSFS_EVENT = re.compile(r"slots$|topdown-")

SHARE_OF = {"clocks": "cycles", "stalls": "cycles", "core_clocks": "cycles",
            "core_utilization": "cycles", "core_execution": "ports"}
ESTIMATED = re.compile(r"_(estimated|calculated|retired)$")
NAME = re.compile(r"\{.*?\}|(?<![\w.])[a-z_][\w.-]*")
TERM_SHIFTS = {"edge": 18, "any": 21, "inv": 23, "cmask": 24, "eq": 36}


def read_table(name):
    """The rows of each CPU."""
    rows = defaultdict(list)
    with open(CATALOG / "vendor" / name, encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            for cpu in row["cpus"].split():
                rows[cpu].append(row)
    return rows


def event_name(name):
    """An INI key cannot hold "=", so "a.b,cmask=1" becomes "a.b.cmask_1"."""
    return name.strip("{}").replace(",", ".").replace("=", "_")


def terms_of(row):
    return {key: int(value, 0) for key, value in (t.split("=") for t in row["terms"].split(","))}


def event_text(row):
    terms = terms_of(row)
    event, umask = terms.pop("event"), terms.pop("umask", 0)
    if row["counters"] in ("any", "cycles"):  # Arm, where the event is the whole code
        return f"r{event:x}"
    if terms.keys() - TERM_SHIFTS.keys():
        return f"cpu/{row['terms']}/"
    code = event & 0xFF | event >> 8 << 32 | (umask & 0xFF) << 8 | umask >> 8 << 40
    return f"r{code | sum(value << TERM_SHIFTS[key] for key, value in terms.items()):x}"


def counters_of(row):
    """The general counters that can count it; with SMT on, a core merely has fewer."""
    ranges = [part.split("-") for part in row["counters"].split("=")[-1].split(",")]
    return frozenset(n for ends in ranges for n in range(int(ends[0]), int(ends[-1]) + 1))


def counter_entries(rows):
    """Rules for the events that some counters cannot count: by event, or by event and unit mask."""
    rows = [row for row in rows if row["counters"][0].isdigit()]
    every = frozenset().union(*map(counters_of, rows))
    allowed = defaultdict(dict)
    # Where events that differ in their other terms exclude each other, the plainest one holds.
    for row in sorted(rows, key=lambda row: len(terms_of(row))):
        terms = terms_of(row)
        masks, umask = allowed[terms["event"]], terms.get("umask", 0) & 0xFF
        masks[umask] = masks.get(umask, every) & counters_of(row) or masks[umask]
    for event, masks in allowed.items():
        is_uniform = len(set(masks.values())) == 1
        for umask, counters in masks.items():
            low, high = min(counters), max(counters)
            key = f"{low}-{high}" if 1 < len(counters) == high - low + 1 else \
                ",".join(map(str, sorted(counters)))
            if counters != every:
                yield "counters", key, f"{event:02x}" if is_uniform else f"{umask:02x}{event:02x}"


def event_entries(rows):
    for row in rows:
        if not SYSFS_EVENT.match(row["event"]):
            yield "events", event_name(row["event"]), event_text(row)


class Rewriter(ast.NodeTransformer):
    """Puts one CPU's formulas in hwtop's terms, with SMT on or off."""

    def __init__(self, rows, smt):
        self.rows = {row["node"]: row for row in rows}
        self.smt = smt

    def rewrite(self, formula):
        """Python parses the formula once each name is a string."""
        quoted = NAME.sub(lambda name: repr(name[0]), formula)
        return self.visit(ast.parse(re.sub(r"'(if|min|max)'\(", r"\1_(", quoted), mode="eval").body)

    def visit_Constant(self, node):
        name = node.value
        if not isinstance(name, str):
            return node
        if name in OWN_NAMES or name not in self.rows:
            return ast.Name(OWN_NAMES.get(name, event_name(name)))
        if self.rows[name]["level"] == "0":
            return self.rewrite(self.rows[name]["formula"])
        return ast.BinOp(ast.Name(f"tma_{name}"), ast.Div(), ast.Constant(100))

    def visit_Call(self, node):
        if getattr(node.args[0], "value", None) == "smt_on":
            return self.visit(node.args[1 if self.smt else 2])
        node.func.id = node.func.id.rstrip("_")
        return self.generic_visit(node)

    def visit_BinOp(self, node):
        """A rare event in a divisor may read 0, which must not spoil the rest of the formula."""
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div) or not self.is_big_intel():
            return node
        names = [each.id for each in ast.walk(node.right) if isinstance(each, ast.Name)]
        is_count = not isinstance(getattr(node.right, "op", None), ast.Div)
        if is_count and names and all("." in name or name == "max" for name in names):
            node.right = ast.Call(ast.Name("max"), [node.right, ast.Constant(1)], [])
        return node

    def is_big_intel(self):
        return "l1_bound" in self.rows


def formulas_of(row, rows):
    """In percent and in order of preference."""
    def text(smt):
        percent = ast.unparse(Rewriter(rows, smt).rewrite(f"100 * ({row['formula']})"))
        is_estimate = ESTIMATED.search(row["unit"]) or "latency." in row["formula"]
        return f"estimate({percent})" if is_estimate else percent

    with_smt, without = text(True), text(False)
    if with_smt == without:
        return (with_smt,)
    return f"{with_smt} + zero_with_smt", f"{without} if not smt"


def vendor_defines(cpu, node):
    return any(cpu in cpus.split() and (nodes == "*" or node in nodes.split())
               for cpus, nodes in VENDOR_DEFINES.items())


def place_in_tree(row):
    """The value of a node's line under [tree]."""
    parent, gate = row["parent"], row["gate"]
    if parent == "-" and row["level"] != "1":  # Intel omits two parents on Ice Lake servers
        parent = gate
    if row["source"] == "derived":
        gate = "evidence"
    elif gate not in ("-", "parent"):
        gate = gate.replace("or ", "|tma_") if " " in gate else f"tma_{gate}"
    unit = ESTIMATED.sub("", row["unit"])
    root = "slots" if unit == "slots" else "cycles"
    words = [root if parent == "-" else f"tma_{parent}", SHARE_OF.get(unit, unit),
             row["threshold"], gate]
    return " ".join(words + [event_name(name) for name in row["locate"].split() if name != "-"])


def tree_entries(cpu, rows):
    for row in (row for row in rows if row["level"] != "0"):
        node = f"tma_{row['node']}"
        # Elkhart Lake's level 2 is not the split in two that those metrics stand for.
        metric = None if cpu == "ehl" and row["level"] != "1" else SAME_AS.get(row["node"])
        yield "tree", node, place_in_tree(row)
        if metric:
            yield "formulas", node, (metric,)
            yield f"metric {metric}", "node", node
        if not metric or vendor_defines(cpu, row["node"]):
            yield "formulas", metric or node, formulas_of(row, rows)


def wrapped(key, value):
    lines = textwrap.wrap(f"{key} = {value}", 98, subsequent_indent="    ",
                          break_long_words=False, break_on_hyphens=False)
    return " \\\n".join(lines) + "\n"


def layer_text(entries, family):
    sections = defaultdict(lambda: defaultdict(list))
    for section, key, value in sorted(entries):
        sections[section][key].append(value)
    text = "# Generated by src/tools/vendor_layers.py; do not edit.\n"
    text += f"\n[cpu]\ninherit = {family}\n" if family else ""
    for section, keys in sections.items():
        text += f"\n[{section}]\n"
        for key, values in keys.items():
            for value in values[0] if section == "formulas" else [" ".join(values)]:
                text += wrapped(key, value)
    return text


def main():
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else CATALOG / "generated"
    events, trees = read_table("events.tsv"), read_table("tree.tsv")
    sysfs_tree = [dict(row, locate="-") for row in trees["spr"] if row["level"] in ("1", "2")]
    trees.update({cpu: sysfs_tree for cpu in SYSFS_TREE.split()})
    layers = {cpu: {*event_entries(events[cpu]), *counter_entries(events[cpu]),
                    *tree_entries(cpu, trees[cpu])} for cpu in {*events, *trees}}
    family_of = {}
    for family, members in FAMILIES.items():
        layers[family] = set.intersection(*(layers[member] for member in members.split()))
        for member in members.split():
            layers[member] -= layers[family]
            family_of[member] = family
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("*.ini"):
        stale.unlink()
    for name, entries in layers.items():
        (folder / f"{name}.ini").write_text(layer_text(entries, family_of.get(name)), "utf-8")


if __name__ == "__main__":
    main()
