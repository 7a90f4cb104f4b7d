"""`scant annotate`: an editor for SceneML in the browser, which works on a project's brat files."""
