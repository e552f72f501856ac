import json

CALLS = ("NVDA,2024-03-04,Buy,65%,Desk A", "BRK.B,2024-04-25,Sell,,Desk \x1b[31mB")


def test_import_list_and_verify_need_no_network_or_identity(cli, server, write):
    imported = cli("calls", "import", write(*CALLS), EDGAR_IDENTITY=None)
    assert imported.stdout.startswith("Added 2 calls by Desk")
    table = cli("calls", "list", "brk.b").stdout
    assert "2024-04-25  BRK-B" in table and "NVDA" not in table
    assert "\x1b" not in imported.stdout + table
    (call,) = json.loads(cli("calls", "list", "--as-of", "2024-03-04", "--json").stdout)
    assert (call["as_of"], call["confidence"], call["imported"]) == ("2024-03-04T23:59:59-05:00", 0.65, True)
    assert "2 calls is intact" in cli("calls", "verify").stdout
    assert not server.requests


def test_a_bad_row_exits_2_and_still_prints_one_document(cli, write):
    path = write(CALLS[0], "AMD,soon,Buy,,Desk A")
    refused = cli("calls", "import", path, "--json")
    assert (refused.returncode, json.loads(refused.stdout)["added"]) == (2, 0)
    assert "calls.csv, line 3: 'soon' is not a date" in refused.stderr and "--skip-bad" in refused.stderr
    skipped = cli("calls", "import", path, "--skip-bad", "--json")
    assert (skipped.returncode, json.loads(skipped.stdout)["added"]) == (0, 1)


def test_verify_names_an_edited_call(cli, write, bring, state):
    bring(write(*CALLS))
    state.query("UPDATE calls SET stance = 'long' WHERE number = 2")
    result = cli("calls", "verify")
    assert result.returncode == 1
    assert "Call 2 (BRK-B, 2024-04-25" in result.stderr
