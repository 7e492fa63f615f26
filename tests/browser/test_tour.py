from playwright.sync_api import expect


def test_run_all_ends_at_the_top_of_the_tour_and_the_reader_can_scroll_down(lab):
    lab.open("00_start.ipynb")
    lab.run_all()
    expect(lab.notebook.locator("h1").first).to_be_in_viewport(timeout=60_000)
    expect(lab.notebook.locator(".pl-view").first).to_be_in_viewport(timeout=60_000)
    lab.output(len(lab.cells()) - 1)
    lab.page.wait_for_timeout(500)
    expect(lab.notebook.get_by_role("heading", name="More topics")).to_be_in_viewport()
    assert lab.page_errors == []
