from tests.pipeline.test_regions import slides
from tests.shipping.support import CWLTOOL, assert_same_tables, run_directly, run_workflow


def test_the_regions_of_one_slide_give_the_tables_of_run(tmp_path):
    options = slides(tmp_path) | {"method": ["exact", "sparse"], "shards": 2}
    out, _ = run_workflow([*CWLTOOL, "--no-container"], "assess-sharded", tmp_path, options)
    assert {"objects.csv", "features.csv", "overall.csv"} <= assert_same_tables(out, run_directly(tmp_path, options))
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "Worst images" in page
    assert "in 8 regions of 1 image" in page
