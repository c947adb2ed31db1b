// Gives axe's serious findings, and the ways of painting text that it found legible.
// Its two rules about colour make axe map the whole page, which costs as much as all its other
// rules, so they get only the elements whose verdict is still open.
async (knownLegible) => {
  loadAxe();

  // All that is painted behind or over an element's text. A positioned box can lie on other boxes.
  const layers = new Map([[null, matchMedia("(prefers-color-scheme: dark)").matches]]);
  const layersOf = (element) => {
    if (!layers.has(element)) {
      const { backgroundColor, backgroundImage, opacity, position } = getComputedStyle(element);
      const own = [backgroundColor, backgroundImage, opacity, position].join();
      const isClear = own === "rgba(0, 0, 0, 0),none,1,static";
      layers.set(element, (isClear ? "" : own) + layersOf(element.parentElement));
    }
    return layers.get(element);
  };
  const paintOf = (element) => {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    return [color, fontSize, fontWeight, layersOf(element)].join();
  };
  const hasWords = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && /[\w가-힣]{2}/.test(node.data));
  const texts = [...document.body.querySelectorAll("*")].filter((element) => hasWords(element) && element.checkVisibility());
  const legible = new Set(knownLegible.split("\n"));
  // axe may decline one text and judge its twin, so it gets every text in a paint that has not passed.
  const open = texts.filter((text) => !legible.has(paintOf(text)));

  // A link that is underlined, in text that is not, stands out whatever its colour.
  const underlines = (element) =>
    element ? (getComputedStyle(element).textDecorationLine !== "none") + underlines(element.parentElement) : 0;
  const links = [...document.querySelectorAll("a[href], [role=link]")]
    .filter((link) => !underlines(link) || underlines(link.parentElement));

  const chosen = Object.entries({ "color-contrast": open, "link-in-text-block": links });
  const toggleMarks = () => chosen.forEach(([id, all]) => all.forEach((one) => one.toggleAttribute(`data-${id}`)));
  axe.configure({ rules: chosen.map(([id]) => ({ id, selector: `[data-${id}]` })) });
  const lesser = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
  const rules = Object.fromEntries(lesser.map((rule) => [rule.id, { enabled: false }]));
  // axe declines to judge text under a drawing, though the arrows keep off all that is written.
  const arrows = [...document.querySelectorAll(".tw-arrows")];
  arrows.forEach((svg) => (svg.style.translate = "-9999px"));
  toggleMarks();
  // Nearly half of a chapter's elements only colour its code, and can break no rule but contrast.
  const tokens = [...document.querySelectorAll("pre span")]
    .filter((span) => !span.childElementCount && span.getAttributeNames().join() === "class")
    .map((span) => [span, new Text(span.textContent)]);
  tokens.forEach(([span, text]) => span.replaceWith(text));
  const results = await axe.run({ rules, reporter: (raw, options, done) => done(raw) });
  tokens.forEach(([span, text]) => text.replaceWith(span));
  toggleMarks();
  arrows.forEach((svg) => (svg.style.translate = ""));

  const contrast = results.find((rule) => rule.id === "color-contrast");
  const paintsIn = (nodes) => nodes.map(({ node }) => paintOf(node.element));
  const faint = paintsIn(contrast.violations);
  return [
    results.filter((rule) => rule.violations.length).map(({ id, violations }) =>
      `${id} (${violations.length}): ${violations[0].node.element.outerHTML.slice(0, 200)}`),
    paintsIn(contrast.passes).filter((paint) => !faint.includes(paint)),
  ];
}
