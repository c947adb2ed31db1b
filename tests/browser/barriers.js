// Gives axe's serious findings, and the ways of painting text that it found legible.
// Its two rules about colour make axe map the whole page, which costs as much as all its other
// rules, so they get only the elements whose verdict is still open.
async (knownLegible) => {
  loadAxe();

  // All that shows behind an element's text, nearest first. A positioned box can lie on other boxes.
  const scheme = String(matchMedia("(prefers-color-scheme: dark)").matches);
  const known = new Map([[null, { layers: scheme, fades: false }]]);
  const backdropOf = (element) => {
    if (!known.has(element)) {
      const { backgroundColor, backgroundImage, opacity, position } = getComputedStyle(element);
      const behind = backdropOf(element.parentElement);
      const own = [backgroundColor, backgroundImage, opacity, position].join();
      const isClear = own === "rgba(0, 0, 0, 0),none,1,static";
      const fades = behind.fades || opacity !== "1";
      const hidesTheRest = backgroundColor.startsWith("rgb(") && !fades;
      known.set(element, {
        layers: (isClear ? "" : own) + (hidesTheRest ? "" : behind.layers),
        fades,
        isGradient: isClear ? behind.isGradient : backgroundImage.includes("gradient("),
      });
    }
    return known.get(element);
  };
  const paintOf = (element) => {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    // All text under 18px needs the same contrast. Larger text may need less.
    const size = parseFloat(fontSize) < 18 ? "small" : fontSize + fontWeight;
    return [color, size, backdropOf(element).layers].join();
  };
  const hasWords = (element) =>
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && /[\w가-힣]{2}/.test(node.data));
  const texts = [...document.body.querySelectorAll("*")].filter((element) => hasWords(element) && element.checkVisibility());
  const legible = new Set(knownLegible.split("\n"));
  // axe declines all text in a drawing or directly on a gradient, but only after mapping the page.
  const isDeclined = (text) => text instanceof SVGElement || backdropOf(text).isGradient;
  const open = new Map(texts.filter((text) => !isDeclined(text))
    .map((text) => [text, paintOf(text)]).filter(([, paint]) => !legible.has(paint)));
  // It may also decline one text and judge its twin, so it measures a paint's texts until one passes.
  const measure = axe._audit.checks["color-contrast"].evaluate;
  const passed = new Set();
  function evaluate(text, ...rest) {
    const verdict = passed.has(open.get(text)) || measure.call(this, text, ...rest);
    // Text that only a screen reader gets passes unmeasured, and proves nothing of its paint.
    if (verdict && axe.commons.dom.isVisibleOnScreen(text)) passed.add(open.get(text));
    return verdict;
  }

  // A link that is underlined, in text that is not, stands out whatever its colour.
  const underlines = (element) =>
    element ? (getComputedStyle(element).textDecorationLine !== "none") + underlines(element.parentElement) : 0;
  const links = [...document.querySelectorAll("a[href], [role=link]")]
    .filter((link) => !underlines(link) || underlines(link.parentElement));

  const chosen = Object.entries({ "color-contrast": [...open.keys()], "link-in-text-block": links });
  const toggleMarks = () => chosen.forEach(([id, all]) => all.forEach((one) => one.toggleAttribute(`data-${id}`)));
  axe.configure({
    rules: chosen.map(([id]) => ({ id, selector: `[data-${id}]` })),
    checks: [{ id: "color-contrast", evaluate }],
  });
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
  contrast.violations.forEach(({ node }) => passed.delete(open.get(node.element)));
  return [
    results.filter((rule) => rule.violations.length).map(({ id, violations }) =>
      `${id} (${violations.length}): ${violations[0].node.element.outerHTML.slice(0, 200)}`),
    [...passed],
  ];
}
