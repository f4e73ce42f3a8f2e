import json

from gen.verilog import emit_verilog
from hwsim.proof import prove_core
from software_ref.catalogue import load_model


def test_it_prints_each_claim(command):
    ended = command("hwsim", "prove", "dcl-iy", "--pipeline", 3, "--bits", 5)
    assert ended.returncode == 0
    *claims, verdict = ended.stdout.splitlines()
    names = ["scores", "class", "valid", "reset"]
    assert [line.split()[:2] for line in claims] == [["proved", name] for name in names]
    assert "the latency is exactly 3" in ended.stdout
    assert verdict.startswith("PROVED: dcl_iy_core.v (parallel): right for all 5-bit inputs")


def test_it_proves_the_text_in_a_folder_and_shows_a_fault_there(command, tmp_path):
    core = emit_verilog(load_model("dcl-iy"), tmp_path / "core", arch="stream")
    facts = json.loads(command("hwsim", "prove", "dcl-iy", "--core", "core", "--json").stdout)
    assert (facts["proved"], facts["arch"], facts["counterexample"]) == (True, "stream", None)

    faulty = core.verilog.replace("m_axis_tdata <= ", "m_axis_tdata <= s_axis_tdata == 9 || ")
    (tmp_path / "core" / core.source_name).write_text(faulty)
    ended = command("hwsim", "prove", "dcl-iy", "--core", "core")
    assert ended.returncode == 1
    assert "Counterexample to `class`, in codes: s1=" in ended.stdout
    assert "against the reference: counterexample frame 1: m_axis_tdata is 1" in ended.stdout
    assert ended.stdout.splitlines()[-1].startswith("REFUTED")


def test_a_timeout_fails_as_unproved(command):
    ended = command("hwsim", "prove", "dcl-iy", "--timeout", 0.001, "--json")
    facts = json.loads(ended.stdout)
    assert (ended.returncode, facts["proved"], facts["verdict"]) == (1, False, "unproved")
    assert {claim["status"] for claim in facts["claims"]} == {"unproved"}


def test_bad_input_names_its_cause(command, tmp_path):
    emit_verilog(load_model("dcl-iy"), tmp_path / "core")
    for arguments, environment, cause in [
        (["--core", "core", "--bits", 5], {}, "fixes the pipeline and the bits"),
        (["--core", "core", "--arch", "stream"], {}, "holds a parallel core"),
        ([], {"PATH": str(tmp_path)}, "yosys is not on the PATH"),
    ]:
        ended = command("hwsim", "prove", "dcl-iy", *arguments, **environment)
        assert (ended.returncode, ended.stdout) == (2, "")
        assert cause in ended.stderr


def test_an_emitted_core_is_proved_as_it_is_on_disk(tmp_path):
    core = emit_verilog(load_model("dcl-iy"), tmp_path)
    assert prove_core(core).proved
    (tmp_path / core.source_name).write_text(core.verilog.replace("score > ", "score >= "))
    assert prove_core(core).verdict == "refuted"
