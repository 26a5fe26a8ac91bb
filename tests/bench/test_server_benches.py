"""Short runs of the two benchmarks that load a real server."""

from fogline.bench import server, soak


def test_the_server_benchmark_counts_the_ticks_of_its_matches(tmp_path):
    figures = server.run(tmp_path, matches=2, seconds=1.5)
    assert figures["clients"] == 4 and figures["errors"] == 0 and figures["units_per_view"] >= 40
    assert figures["ticks_per_second"] > 0 < figures["stalled_ticks_per_second"]


def test_a_short_soak_loses_no_result(tmp_path):
    figures = soak.run(tmp_path, seconds=6)
    assert figures["matches"] > 0
    assert figures["lost_results"] == figures["wrong_results"] == figures["server_errors"] == 0
