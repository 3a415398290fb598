// A click on a heading sorts its table. The choice is kept in the heading's `aria-sort`.
function sortKey(cell) {
  const text = cell.textContent.trim();
  const number = text.match(/^(?:at (?:least|most) |[<>])?([-+]?[\d,]*\.?\d+)/)?.[1];
  return cell.cellIndex !== 1 && number ? Number(number.replaceAll(",", "")) : text;
}

function sortTables() {
  for (const heading of document.querySelectorAll(".sheet thead th")) {
    heading.tabIndex = 0;
    const direction = { ascending: 1, descending: -1 }[heading.getAttribute("aria-sort")];
    for (const body of direction ? heading.closest("table").tBodies : []) {
      const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
      rows.sort(([a], [b]) => {
        if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
        return (
          direction * (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }))
        );
      });
      body.append(...rows.map(([, row]) => row));
    }
  }
}

function chooseOrder({ target, key }) {
  if (!target.matches(".sheet thead th") || (key && key !== "Enter")) return;
  const orders = ["descending", "ascending"];
  const [first, second] = target.cellIndex < 2 ? orders.reverse() : orders;
  const order = target.getAttribute("aria-sort") === first ? second : first;
  for (const heading of target.parentNode.cells) heading.removeAttribute("aria-sort");
  target.setAttribute("aria-sort", order);
  sortTables();
}

addEventListener("click", chooseOrder);
addEventListener("keydown", chooseOrder);
addEventListener("morphed", sortTables);
sortTables();
