from tieout.warehouse.store.presence import Presence


def test_work_is_alive_until_it_ends_and_leaves_no_file(tmp_path):
    working, watching = Presence(tmp_path, "run", "a").begin(), Presence(tmp_path, "run", "a")
    assert watching.is_alive() and not Presence(tmp_path, "spending", "a").is_alive()
    working.end()
    assert not watching.is_alive() and not list(tmp_path.glob("locks/*"))
