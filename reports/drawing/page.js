// The page reads without this. It sorts and filters the cards, and unfolds what is linked to or printed.
for (const table of document.querySelectorAll(".cards")) {
  const body = table.tBodies[0], headings = [...table.tHead.rows[0].cells], filter = document.querySelector("#cards input");
  const folded = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  filter.hidden = false;
  filter.oninput = () => {
    for (const row of body.rows) row.hidden = !folded(row.cells[0].textContent).includes(folded(filter.value.trim()));
  };
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const rising = heading.ariaSort ? heading.ariaSort === "descending" : column === 0, sign = rising ? 1 : -1;
      const value = row => Number(row.cells[column].dataset.value ?? sign * Number.MAX_VALUE);
      const byName = (a, b) => a.cells[0].textContent.localeCompare(b.cells[0].textContent, undefined, {numeric: true});
      body.append(...[...body.rows].sort((a, b) => sign * (column ? value(a) - value(b) : byName(a, b))));
      for (const other of headings) other.ariaSort = other !== heading ? null : rising ? "ascending" : "descending";
    };
  });
}
for (const link of document.links) link.onclick = () => { document.querySelector(link.hash).closest("details").open = true; };
let closed = [];
onbeforeprint = () => (closed = [...document.querySelectorAll("details:not([open])")]).forEach(own => own.open = true);
onafterprint = () => closed.forEach(own => own.open = false);
