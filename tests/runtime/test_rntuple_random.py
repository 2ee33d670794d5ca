"""Skims of random RNTuples that ROOT wrote equal their inputs, read by ROOT and by uproot.

HEPHERD_RNTUPLE_SEEDS=100 tries more of them.
"""

import os
import random
from dataclasses import replace

import pytest

from runtime import rntuples
from runtime.command import job_on_files
from runtime.rntuples import ID, Field, Plan, assert_same, entries_of, joined

SEEDS = range(int(os.environ.get("HEPHERD_RNTUPLE_SEEDS", "2")))
INTEGERS = [f"std::{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS = ["bool", *INTEGERS, *["float", "double"] * 3]
LEAVES = [
    *NUMBERS,
    *["std::string"] * 3,
    "char",
    "Double32_t",
    "std::bitset<37>",
    "std::atomic<std::int32_t>",
    "std::set<std::int32_t>",
    "std::map<std::string,float>",
]
WRAPPERS = [
    *["std::vector<{}>", "ROOT::RVec<{}>"] * 2,
    "std::array<{},3>",
    "std::pair<{},{}>",
    "std::tuple<{},{},{}>",
]
# uproot cannot read one of these directly inside another.
CHOICES = ["std::optional<{}>", "std::variant<{},{}>"]
STORAGES = ["", "", "", "half", "truncated", "quantised", "index32"]
COMPRESSIONS = {"none": 0, "zlib:1": 101, "lzma:1": 201, "lz4:4": 404, "zstd:5": 505}


def random_type(dice, depth, wrappers=WRAPPERS + CHOICES):
    if depth == 0:
        return dice.choice(LEAVES)
    wrapper = dice.choice(wrappers)
    allowed = WRAPPERS if wrapper in CHOICES else WRAPPERS + CHOICES
    return wrapper.format(*(random_type(dice, dice.randrange(depth), allowed) for _ in range(3)))


def random_field(dice, name, depth):
    if depth == 0 or dice.random() < 0.7:
        return Field(name, random_type(dice, dice.randint(0, depth)))
    members = [random_field(dice, f"m{i}", depth - 1) for i in range(dice.randint(1, 3))]
    if dice.random() < 0.5:
        return Field(name, "record", members)
    return Field(name, "collection", [Field("_0", "record", members)])


def random_plan(dice, path, groups, first_id):
    """Each file has its own layout, adds its own fields late, and stores a few in its own way."""
    entries = dice.randint(40, 120)
    fields = [ID]
    for group in groups:
        added_at = dice.choice([0, 0, 0, dice.randint(1, entries)])
        storage = dice.choice(STORAGES) if dice.random() < 0.1 else group[0].storage
        fields += [replace(group[0], added_at=added_at, storage=storage)]
        fields += [replace(projection, added_at=added_at) for projection in group[1:]]
    return Plan(
        path,
        fields,
        entries,
        first_id=first_id,
        seed=dice.randrange(1 << 30),
        cluster_ends=dice.sample(range(1, entries), dice.choice([0, 2, 9])),
        compression=dice.choice(list(COMPRESSIONS.values())),
        page_bytes=dice.choice([32, 200, 1 << 20]),
        checksums=dice.random() < 0.7,
    )


def random_masks(dice, entries):
    start = dice.randrange(entries - 20)
    return [
        range(entries),
        [entry for entry in range(entries) if dice.random() < 0.5],
        sorted(dice.sample(range(entries), 3)),
        range(start, start + 20),
        [],
    ]


class Trial:
    def __init__(self, seed, folder):
        dice = random.Random(seed)
        groups = [[random_field(dice, f"f{i}", 3)] for i in range(40)]
        for i, name in enumerate(["Jet", "Tau"]):
            members = {f"v{j}": dice.choice(NUMBERS) for j in range(3)}
            groups.append(rntuples.collection(name, f"_collection{i}", members))
        for group in groups:
            group[0] = replace(group[0], storage=dice.choice(STORAGES))
        self.plans, entries = [], 0
        for i in range(3):
            self.plans.append(random_plan(dice, folder / f"{seed}-{i}.root", groups, entries))
            entries += self.plans[-1].entries

        codecs = dice.sample(list(COMPRESSIONS), len(COMPRESSIONS))
        streams, self.expected = {}, {}
        for i, (mask, codec) in enumerate(zip(random_masks(dice, entries), codecs, strict=True)):
            dropped = [field.name for [field] in dice.sample(groups[:-2], 5 * i)]
            bits = "".join("01"[entry in mask] for entry in range(entries))
            streams[f"s{i}"] = {
                "filter": f"\"{bits}\"[id] == '1'",
                "drop": dropped,
                "compression": codec,
            }
            self.expected[f"s{i}.root"] = (mask, dropped)
        self.job = job_on_files([plan.path for plan in self.plans]) | {"streams": streams}

    def widened(self):
        """The fields whose reals no one encoding of the inputs holds, and their projections."""
        names = set()
        for fields in zip(*(plan.fields for plan in self.plans), strict=True):
            storages = {field.storage for field in fields}
            has_zeros = "quantised" in storages and any(field.added_at for field in fields)
            if len(storages) > 1 or has_zeros or (fields[0].shows or "-")[0] in names:
                names.add(fields[0].name)
        return names

    def check(self, out, read, ignored=()):
        whole = joined([read(plan.path) for plan in self.plans])
        for name, (mask, dropped) in self.expected.items():
            kept = {field: whole[field] for field in whole if field not in {*dropped, *ignored}}
            found = {field: own for field, own in read(out / name).items() if field not in ignored}
            assert_same(found, entries_of(kept, mask))


@pytest.fixture(scope="module")
def trials(tmp_path_factory, module_command):
    folder = tmp_path_factory.mktemp("random")
    made = [Trial(seed, folder) for seed in SEEDS]
    rntuples.write(plan for trial in made for plan in trial.plans)
    return [(trial, module_command.run(trial.job).out) for trial in made]


def test_root_reads_the_inputs_values_and_declarations(trials):
    paths = [plan.path for trial, _ in trials for plan in trial.plans]
    paths += [out / name for trial, out in trials for name in trial.expected]
    read = rntuples.read_by_root((path, "Events") for path in paths)
    for trial, out in trials:
        trial.check(out, lambda path: read[path, "Events"])


def test_uproot_reads_the_inputs_values_and_types(trials):
    """uproot's type for a real follows its encoding, so only ROOT can compare widened fields."""
    for trial, out in trials:
        trial.check(out, rntuples.read_by_uproot, trial.widened())
