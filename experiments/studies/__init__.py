"""One module or folder for each study. `protocol` says what a study is, and `registry` lists them."""
