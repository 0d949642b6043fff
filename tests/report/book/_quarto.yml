stickiness: {}
book:
  title: A small book
  chapters:
    - index
    - part: Prices
      chapters: [data, draw]
    - references
  appendices: [run]
