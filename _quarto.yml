# `stickiness report` stages this project in a scratch folder. A numbered page is its executed
# notebook; the others are Jinja templates (index.qmd and notebooks/book/).
book:
  title: How sticky are supermarket prices?
  subtitle: And how do shoppers respond to them?
  chapters:
    - index.qmd
    - introduction.qmd
    - part: Price-setting periods
      chapters:
        - 01_data.qmd
        - 02_periods.qmd
        - 03_modes.qmd
        - 04_stickiness.qmd
        - 05_costs.qmd
        - 06_clusters.qmd
        - 07_thesis.qmd
    - part: Regular prices
      chapters:
        - 08_regular.qmd
        - 09_facts.qmd
        - 10_setting.qmd
        - 11_sales.qmd
        - 12_money.qmd
    - part: Shoppers
      chapters:
        - 13_counts.qmd
        - 14_stores.qmd
        - 15_welfare.qmd
    - conclusion.qmd
    - references.qmd
  appendices:
    - F_indices.qmd
    - 16_primer.qmd
    - notation.qmd
    - run.qmd

lang: en-GB
link-citations: true

# Nothing here may load from the network: hence MathML and the default theme.
format:
  html:
    theme: default
    css: book/style.css
    html-math-method: mathml
    anchor-sections: false
    code-overflow: wrap
    include-in-header:
      text: <link rel="icon" href="data:,">
  typst:
    citeproc: true
    keep-typ: true  # the next build keeps the Typst of unchanged pages
    papersize: a4
    template-partials:
      - book/typst-show.typ
      - book/page.typ
