import re
import runpy

from support import ROOT


def test_the_parameter_tables_are_current():
    script = runpy.run_path(str(ROOT / "scripts" / "parameter_tables.py"))
    assert script["PAGE"].read_text().endswith(script["MARK"] + script["tables"]()), "make docs"


def test_the_python_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL
    )
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
                ]
