def open_her_menu(page):
    page.get_by_role("button", name="Correct or add").click()
    return page.get_by_role("navigation", name="Correct or add")
