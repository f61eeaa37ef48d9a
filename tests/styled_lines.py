"""Write styled lines in a short form that a test can compare."""

from pipeline.documents.lines import DAMAGE, FIGURE, write_spans


def show_span(span):
    """Such as "[b|bold]" and "[ff0000 on yellow|marked]"."""
    switches = [name for name, is_on in zip("biu", span[1:4], strict=True) if is_on]
    style = " ".join([*switches, *filter(None, (span.colour, span.highlight and f"on {span.highlight}"))])
    return f"[{style}|{write_spans([span])}]" if style else write_spans([span])


def show(lines):
    """Each line with its label. <!> is damage and <figure> is a picture."""
    texts = (f"{line.label} {''.join(map(show_span, line.spans))}".strip() for line in lines)
    return [text.replace(DAMAGE, "<!>").replace(FIGURE, "<figure>") for text in texts]
