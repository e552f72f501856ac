from tieout.warehouse.documents import plain


def test_undeclared_utf8_and_control_codes_are_read():
    assert plain.text_of("<p>Nestlé’s\x0cprofit&#12;rose</p><p>again</p>".encode()) == "Nestlé’s profit rose again"
