from pipeline.sources.unread_files import describe_unread_files


def test_a_file_that_no_source_reads_is_named_until_one_does(trial):
    (trial.folder / "docs").mkdir(parents=True)
    for name in ("a.docx", "b.PDF", "keys.xlsx", "photo.png"):
        (trial.folder / "docs" / name).touch()
    bank = '[[sources]]\nname = "a"\nadapter = "bank"\npath = "docs"\nkeys = "docs/keys.xlsx"\n'

    [note] = describe_unread_files(trial.write(bank).project)

    assert "1 file in its folder, such as b.PDF" in note and 'adapter = "pdf"' in note
    assert not list(
        describe_unread_files(trial.write(f'{bank}[[sources]]\nname = "b"\nadapter = "pdf"\npath = "docs/"').project)
    )
