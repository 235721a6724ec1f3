"""Rendering Markdown for display: a tree of safe elements, with highlighted code and maths as MathML."""
