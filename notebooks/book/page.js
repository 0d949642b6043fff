// What a page adds to Quarto's. It is no module, so it also runs in a page opened from disk.

// The contents mark the section being read: the last to have reached the top third of the window.
const entries = [...document.querySelectorAll("#TOC a.nav-link")];
function markSection() {
  const atEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
  const reached = (entry) => {
    const section = document.getElementById(decodeURIComponent(entry.hash.slice(1)));
    return section.getBoundingClientRect().top < (atEnd ? innerHeight : innerHeight / 3);
  };
  const current = entries.findLast(reached) ?? entries[0];
  for (const entry of entries) {
    entry.classList.toggle("active", entry === current);
    entry.nextElementSibling?.classList.toggle("collapse", !entry.parentNode.contains(current));
  }
}
addEventListener("scroll", markSection, { passive: true });
markSection();

function wrap(element, tag, name) {
  const wrapper = Object.assign(document.createElement(tag), { className: name });
  element.replaceWith(wrapper);
  wrapper.append(element);
  return wrapper;
}

// A figure opens by itself, where the browser can zoom it.
for (const image of document.querySelectorAll('main img[src^="figures/"]')) {
  Object.assign(wrap(image, "a", "enlarge"), { href: image.src, title: "Enlarge" });
}

// A table, formula or figure that is wider than the page is marked, and can be scrolled by keyboard.
const watcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const cut = target.scrollWidth > target.clientWidth + 1;
    target.classList.toggle("cut", cut);
    target.tabIndex = cut ? 0 : -1;
  }
});
for (const wide of document.querySelectorAll('main table, main math[display="block"], .enlarge')) {
  watcher.observe(wrap(wide, "span", "scroller"));
}

// A narrow window has no margin for the list of sections, so it folds in under the title.
if (entries.length) {
  const fold = Object.assign(document.createElement("details"), { className: "sections" });
  fold.append(Object.assign(document.createElement("summary"), { textContent: "On this page" }));
  for (const { href, textContent } of entries) {
    fold.append(Object.assign(document.createElement("a"), { href, textContent }));
  }
  document.querySelector("#title-block-header").after(fold);
}

// A link's preview is for the pointer. From the keyboard, each would stay open over the text.
window.tippy?.setDefaultProps({ trigger: "mouseenter" });
addEventListener("keydown", ({ key }) => key === "Escape" && window.tippy?.hideAll());

// From disk, a browser would show a file in place of saving it. The report has them in a script.
function offerDownloads(texts) {
  for (const link of document.querySelectorAll("a[download]")) {
    const path = link.getAttribute("href");
    link.addEventListener("click", (click) => {
      click.preventDefault();
      const href = URL.createObjectURL(new Blob([texts[path]]));
      const download = decodeURIComponent(path.split("/").pop());
      Object.assign(document.createElement("a"), { href, download }).click();
    });
  }
}
if (location.protocol === "file:" && document.querySelector("a[download]")) {
  const src = location.pathname.replace(/([^/]*)\.html$/, "site_libs/downloads/$1.js");
  document.head.append(Object.assign(document.createElement("script"), { src }));
}
