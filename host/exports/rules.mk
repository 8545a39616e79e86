# html.c takes in the page's files with .incbin, which the compiler's dependency lists do not show.
build/host/exports/html.o build/sanitized/host/exports/html.o: $(wildcard host/exports/page/*)
