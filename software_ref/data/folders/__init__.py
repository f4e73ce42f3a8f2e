"""Find recordings on disk, with the files that label them and the lists that split them."""
