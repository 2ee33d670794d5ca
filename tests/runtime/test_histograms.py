"""Histograms agree with NumPy's, flow bins and squared weights included."""

import numpy as np
import pytest
import uproot

from runtime.command import job_on

QUARTERS = [0.25, 0.375, 0.5, 0.625, 0.75]
EDGES = [20, 25, 40, 100.5]


def _step(name, value, **settings):
    axis = {} if "edges" in settings else {"bins": [4, 0.25, 0.75]}
    return {"histogram": {"name": name, "value": value} | axis | settings}


STEPS = [
    _step("plain", "x", title="Before any cut"),
    _step("weighted", "x", weight="2 * weight"),
    _step("jets", "Jet_pt", edges=EDGES, weight="weight"),
    _step("jet_weights", "Jet_pt", edges=EDGES, weight="Jet_eta"),
    _step("on_edges", "nJet", bins=[3, 1, 4]),
    {"filter": "flag"},
    _step("flagged", "x"),
    {"filter": "x > 2"},
    _step("empty", "x"),
]


@pytest.fixture(scope="module", params=[0, 3], ids="{} workers".format)
def histograms(request, module_command, sample_file):
    outcome = module_command.run(job_on(sample_file, *STEPS, streams={}), request.param)
    with uproot.open(outcome.out / "histograms.root") as file:
        return {name: file[name] for name in file.keys(cycle=False)}


def _assert_filled(histogram, edges, values, weights=None):
    weights = np.ones(len(values)) if weights is None else weights.astype(float)
    with_flow = [-np.inf, *edges, np.inf]
    sums, squares = (np.histogram(values, with_flow, weights=w)[0] for w in (weights, weights**2))
    np.testing.assert_array_equal(histogram.axis().edges(), edges)
    np.testing.assert_allclose(histogram.values(flow=True), sums, rtol=1e-9)
    np.testing.assert_allclose(histogram.variances(flow=True), squares, rtol=1e-9)
    assert histogram.member("fEntries") == len(values)


def test_each_event_fills_once(histograms, sample):
    _assert_filled(histograms["plain"], QUARTERS, sample["x"])
    assert histograms["plain"].title == "Before any cut"


def test_weights_and_their_squares_are_summed(histograms, sample):
    _assert_filled(histograms["weighted"], QUARTERS, sample["x"], 2 * sample["weight"])


def test_an_array_fills_once_per_element(histograms, sample):
    weights = np.repeat(sample["weight"], sample["nJet"])
    _assert_filled(histograms["jets"], EDGES, sample.flat("Jet_pt"), weights)


def test_an_array_of_weights_goes_element_by_element(histograms, sample):
    _assert_filled(histograms["jet_weights"], EDGES, sample.flat("Jet_pt"), sample.flat("Jet_eta"))


def test_a_bin_holds_its_lower_edge_and_not_its_upper(histograms, sample):
    _assert_filled(histograms["on_edges"], [1, 2, 3, 4], sample["nJet"])


def test_a_histogram_sees_only_what_passed_the_filters_before_it(histograms, sample):
    _assert_filled(histograms["flagged"], QUARTERS, sample["x"][sample["flag"]])
    _assert_filled(histograms["empty"], QUARTERS, [])


def test_values_that_are_not_finite_go_to_the_flow_bins(command):
    values = "ROOT::RVecD{-INFINITY, -1e300, 0.3, 1e300, INFINITY, NAN}"
    outcome = command.run(job_on(10, _step("h", values), streams={}))
    with uproot.open(outcome.out / "histograms.root") as file:
        assert file["h"].values(flow=True).tolist() == [20, 10, 0, 0, 0, 30]  # NaN as in TH1::Fill
