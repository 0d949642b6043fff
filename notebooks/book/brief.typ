// The brief edition's look, over Quarto's own for an article.
#show heading: set text(fill: rgb("#01558a"))
#show heading: set block(above: 1.4em, below: 0.8em)
#set table(inset: (x: 5pt, y: 3.2pt))
#show table: set text(8.8pt, hyphenate: false)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
#show figure: set block(above: 1.3em, below: 1.3em)
#show figure.caption: it => align(left, text(8.8pt, it))
