# Quarto's settings for the brief edition, which is one article. A book's own overrule them.
number-sections: true
reference-section-title: References
format:
  html:
    toc: false
    link-external-icon: false
    format-links: false
  docx:
    output-file: report.docx
  typst:
    output-file: report.pdf
    fontsize: 10pt
    margin: {x: 2.2cm, y: 2.2cm}
    include-before-body: book/brief.typ
