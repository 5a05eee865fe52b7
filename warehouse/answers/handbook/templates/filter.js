const box = document.getElementById("filter");
box.hidden = false;
box.addEventListener("input", () => {
  const words = box.value.toLowerCase().match(/[\p{L}\p{N}]+/gu) || [];
  const holds = (text) => words.every((word) => text.toLowerCase().includes(word));
  let shown = 0;
  for (const family of document.querySelectorAll("section")) {
    const about = family.querySelector("header").textContent;
    const messages = [...family.querySelectorAll("li")];
    for (const message of messages) message.hidden = !holds(family.querySelector("h2").textContent + " " + message.textContent);
    family.hidden = !holds(about) && messages.every((message) => message.hidden);
    shown += !family.hidden;
  }
  document.getElementById("nothing").hidden = shown > 0;
});
