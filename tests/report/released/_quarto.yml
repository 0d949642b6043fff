# Run `stickiness report` in this folder to build the book.
#
# A name below is your file of that name (.py, .ipynb or .qmd) or, if you have none, our page.
# Drop, reorder and add them as you like. `stickiness new . --copy NAME` copies one of our chapters
# here to edit. Any other Quarto setting, such as `author` under `book`, is passed on.

stickiness:
  parameters: parameters.yml

book:
  title: How sticky are our prices?
  chapters:
    - index
    - introduction
    - data
    - part: How long a price lasts
      chapters:
        - periods
        - regular
        - facts
    - part: What moves prices, and what follows
      chapters:
        - sales
        - setting
        - money
    - part: How shoppers choose stores
      chapters:
        - counts
        - stores
        - welfare
    - part: Further results
      chapters:
        - my_chapter
    - conclusion
    - references
  appendices:
    - modes
    - stickiness
    - costs
    - clusters
    - thesis
    - indices
    - primer
    - notation
    - run
