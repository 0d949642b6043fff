// One continuous paper in place of Quarto's default book, which adds blank pages.
#let accent = rgb("#01558a")
#let part(title) = {
  counter("part").step()
  context heading(level: 1, numbering: none, supplement: [Part])[
    Part #counter("part").display("I"). #title
  ]
}
#let appendices(title, hide-parent: false, body) = {
  pagebreak(weak: true)
  counter(heading).update(0)
  state("appendix-state", none).update(title)
  set heading(numbering: "A.1", supplement: [Appendix])
  set figure(numbering: n => numbering("A.1", counter(heading).get().first(), n))
  show heading.where(level: 1, numbering: none): none
  body
}

#set document(title: [$title$])
#set text(size: 10.5pt, lang: "en", region: "gb")
#set par(justify: true)
#set heading(numbering: "1.1")
#set math.equation(numbering: equation-numbering)
#set figure(numbering: n => numbering("1.1", counter(heading).get().first(), n), gap: 0.7em)
#set table(inset: (x: 5pt, y: 3.2pt))
#show link: set text(fill: accent)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.5em, below: 0.9em)
#show heading.where(level: 1): it => {
  if it.supplement == [Part] {
    block(above: 3em, below: 0pt, sticky: true, text(11pt, smallcaps(it.body)))
  } else {
    if it.numbering != none {
      counter(math.equation).update(0)
      for kind in ("quarto-float-fig", "quarto-float-tbl") {
        counter(figure.where(kind: kind)).update(0)
      }
    }
    block(above: 1.8em, sticky: true, text(17pt, it))
  }
}
// A chapter's question stays with its answer.
#show par: it => if it.body.func() == strong { block(sticky: true, it) } else { it }
// Only a long table may break across pages.
#show figure: set block(above: 1.5em, below: 1.5em, breakable: true)
#show figure: it => context block(breakable: measure(it.body, width: 16cm).height > 14cm, it)
#show figure.caption: it => block(sticky: it.position == top, align(left, text(9pt, it)))
#show table: set text(8.8pt, hyphenate: false)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong
#show raw.where(block: true): set text(8pt)
#show outline.entry: it => {
  if it.element.supplement == [Part] { block(above: 1.1em, strong(it)) } else { it }
}

#v(3cm)
#align(center, text(24pt, fill: accent, weight: "bold")[$title$])
#align(center, text(15pt)[$subtitle$])
#align(center, text(12pt)[$for(by-author)$$it.name.literal$$sep$, $endfor$ \ $date$])
#v(1cm)
#outline(title: none, depth: 1)
#pagebreak()
