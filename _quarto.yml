# `stickiness report` stages this project in a scratch folder. A page with a number or letter is its
# executed notebook; the others are Jinja templates (index.qmd and notebooks/book/).
book:
  title: How sticky are supermarket prices?
  subtitle: And how do shoppers respond to them?
  chapters:
    - index.qmd
    - introduction.qmd
    - 00_findings.qmd
    - 01_data.qmd
    - part: How long a price lasts
      chapters:
        - 02_periods.qmd
        - 03_regular.qmd
        - 04_facts.qmd
    - part: What moves prices, and what follows
      chapters:
        - 05_sales.qmd
        - 06_setting.qmd
        - 07_money.qmd
    - part: How shoppers choose stores
      chapters:
        - 08_counts.qmd
        - 09_stores.qmd
        - 10_welfare.qmd
    - part: A whole supermarket
      chapters:
        - 11_categories.qmd
        - 12_paid.qmd
    - conclusion.qmd
    - references.qmd
  appendices:
    - A_modes.qmd
    - B_stickiness.qmd
    - C_costs.qmd
    - D_clusters.qmd
    - E_thesis.qmd
    - F_indices.qmd
    - G_primer.qmd
    - H_scoreboards.qmd
    - I_shoppers.qmd
    - J_habits.qmd
    - notation.qmd
    - run.qmd

lang: en-GB
link-citations: true
reference-doc: book/word.docx  # the styles of a Word file: A4, with small type in tables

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
    papersize: a4
    template-partials:
      - book/typst-show.typ
      - book/page.typ
