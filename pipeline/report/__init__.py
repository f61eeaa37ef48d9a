"""build/report.html: one offline page on which a maintainer judges a build before it goes out."""
