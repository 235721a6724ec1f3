"""Small PDF files, written out object by object."""

# No password matches these digests.
_ENCRYPTION = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"
SCAN = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def typed(*lines):
    """A page's drawing commands, for lines of ASCII without brackets."""
    return "BT /F1 10 Tf 12 TL 50 750 Td " + " T* ".join(f"({line}) Tj" for line in lines) + " ET"


def placed(*pieces):
    """A page's drawing commands, for pieces of (x, y, text), or (x, y, text, size)."""
    return " ".join(f"BT /F1 {(*size, 10)[0]} Tf {x} {y} Td ({text}) Tj ET" for x, y, text, *size in pieces)


def pdf_of(*pages, title="", outline=(), encrypted=False, fields=(), letters=None):
    """`outline` pairs each entry's title with the index of its page.

    `fields` are the entries of a form's widgets, and `letters` says what the font's characters stand for.
    """
    first_extra = 5 + 2 * len(pages) + len(outline)
    widgets = " ".join(f"{first_extra + index} 0 R" for index in range(len(fields)))
    form = f"/AcroForm << /Fields [{widgets}] >>" if fields else ""
    meanings = f"/ToUnicode {first_extra + len(fields)} 0 R" if letters else ""
    first_page, first_entry = 5, 5 + 2 * len(pages)
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines << /First {first_entry} 0 R >> {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {meanings} >>",
        f"<< /Title ({title}) >>",
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R /Annots [{widgets}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Resources << /Font << /F1 3 0 R >> >> {contents} >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    for name, index in outline:
        destination = f"/Dest [{first_page + 2 * index} 0 R /Fit]"
        objects.append(f"<< /Title ({name}) {destination} /Next {len(objects) + 2} 0 R >>")
    objects += [f"<< /Type /Annot /Subtype /Widget {field} >>" for field in fields]
    if letters:
        pairs = " ".join(f"<{ord(code):02x}> <{ord(letter):04x}>" for code, letter in letters.items())
        table = f"begincmap {len(letters)} beginbfchar {pairs} endbfchar endcmap"
        objects.append(f"<< /Length {len(table)} >>\nstream\n{table}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"/Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {_ENCRYPTION if encrypted else ''}"
    return f"{body}{table}trailer\n<< {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n".encode()
