/* Makes a slide's content as large as its stage allows, and splits what cannot fit into pages. */
const LEAST_PRINT = 16.05; // px on the sheet, with a hair for rounding
const LEAST_IN_DRAWINGS = 12; // px before the content is scaled
const LANE_PRINT = 11; // px, as in slides.css
const LARGEST = 2.6;
const SMALLEST = 0.7;
const COMFORTABLE = 1.25;
const UNBREAKABLE = "tr, .tw-plot, .tw-graph svg rect, img, math, label, .tw-step-bar";
const KEPT_TOGETHER = ".tw-grid, .tw-scene, .tw-card, .tw-answer, svg, li";

const isShown = (part) => part.checkVisibility({ visibilityProperty: true });
const hasText = (part) => [...part.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
const printSize = (part) => parseFloat(getComputedStyle(part).fontSize);

/* Small print is given a floor, which `layOut` raises as the content shrinks. */
function giveFloor(content) {
  if (content.smallestPrint) return;
  const parts = [...content.querySelectorAll(":not(style, svg *)")].filter((part) => hasText(part) || part.matches("select, button"));
  const sizes = parts.map(printSize);
  content.smallestPrint = Math.min(LANE_PRINT, ...sizes);
  parts.forEach((part, k) => part.style.setProperty("font-size", `max(${sizes[k]}px, var(--least-print))`, "important"));
}

/* Print in a drawing has its place, so it can grow only a little without the whole drawing. */
function scaleForDrawings(content) {
  const scale = content.getBoundingClientRect().width / content.offsetWidth;
  const texts = [...content.querySelectorAll("svg :is(text, tspan)")].filter((text) => hasText(text) && text.checkVisibility());
  const zooms = texts.map((text) => text.getScreenCTM()).map(({ a, b }) => Math.hypot(a, b) / scale);
  const sizes = texts.map((text, k) => printSize(text) * zooms[k]);
  texts.forEach((text, k) => {
    if (sizes[k] < LEAST_IN_DRAWINGS) text.style.fontSize = `${LEAST_IN_DRAWINGS / zooms[k]}px`;
  });
  return Math.max(SMALLEST, LEAST_PRINT / Math.max(LEAST_IN_DRAWINGS, Math.min(...sizes)));
}

/* Rows wrap anew at each scale. Says whether all then fits. */
function layOut(content, scale) {
  const { clientWidth: width, clientHeight: height } = content.parentElement;
  content.style.width = `${Math.floor(width / scale)}px`;
  // A floor below all print changes nothing, but each new value would restyle the whole slide.
  content.style.setProperty("--least-print", `${Math.max(LEAST_PRINT / scale, content.smallestPrint)}px`);
  return content.scrollWidth <= content.clientWidth && content.scrollHeight * scale <= height;
}

function largestScale(content, smallest) {
  if (layOut(content, LARGEST)) return LARGEST;
  let scale = smallest;
  for (let step = (LARGEST - smallest) / 2; step > 0.03; step /= 2) {
    if (layOut(content, scale + step)) scale += step;
  }
  return scale;
}

/* Where each page starts and ends, in the content's own pixels. No line or row is cut. */
function pagesOf(content, room) {
  const outer = content.getBoundingClientRect();
  const toOwn = (box) => [box.top, box.bottom].map((y) => (y - outer.top) * content.offsetWidth / outer.width);
  const spans = (selector) => [...content.querySelectorAll(selector)].filter(isShown).map((part) => toOwn(part.getBoundingClientRect()));
  const lines = spans(UNBREAKABLE);
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    if (!texts.currentNode.data.trim() || !isShown(texts.currentNode.parentElement)) continue;
    range.selectNode(texts.currentNode);
    lines.push(...[...range.getClientRects()].map(toOwn));
  }
  const end = Math.max(0, ...lines.map(([, bottom]) => bottom));
  const pages = [];
  let top = 0;
  while (end - top > room) {
    const lowestGap = (boxes) => Math.max(...boxes.map(([y]) => y).filter((y) =>
      y > top + room / 4 && y <= top + room && !boxes.some(([above, below]) => above < y - 2 && y + 2 < below)));
    const gaps = [[...lines, ...spans(KEPT_TOGETHER)], lines].map(lowestGap);
    const cut = gaps.find(Number.isFinite) ?? top + room;
    pages.push([top, cut]);
    top = cut;
  }
  return [...pages, [top, top + room]];
}

/* A slide that would be hard to read gets a smaller heading and gives up its legend. If that is not
   enough, its lead moves aside or is left to the notes, and only then is it split. */
function fit(slide) {
  const content = slide.querySelector(".content");
  if (!content) return;
  slide.classList.remove("crowded", "sideways", "without-lead");
  content.style.setProperty("--page-top", "0px");
  giveFloor(content);
  const smallest = scaleForDrawings(content);
  slide.classList.toggle("crowded", !layOut(content, Math.max(smallest, COMFORTABLE)));
  if (!layOut(content, smallest)) {
    const helps = (layout) => {
      slide.classList.add(layout);
      return slide.classList.toggle(layout, layOut(content, smallest));
    };
    // A plot cannot be split, so it keeps the greater height.
    if (!["sideways", "without-lead"].some(helps) && content.querySelector(".tw-plot")) slide.classList.add("sideways");
  }
  content.scale = largestScale(content, smallest);
  const isWhole = layOut(content, content.scale);
  const room = content.parentElement.clientHeight / content.scale;
  content.pages = isWhole ? [[0, room]] : pagesOf(content, room);
  const isCentred = isWhole && content.closest(".rule-slide");
  content.style.top = isCentred ? `${(room - content.scrollHeight) * content.scale * 0.4}px` : "0";
  showPage(content, Math.min(content.page ?? 0, content.pages.length - 1));
}

function pageOf(content, part) {
  const outer = content.getBoundingClientRect();
  const y = (part.getBoundingClientRect().top - outer.top) * content.offsetWidth / outer.width;
  return Math.max(0, content.pages.findLastIndex(([top]) => top <= y + 2));
}

function showPage(content, page) {
  const [top, bottom] = content.pages[page];
  const isSplit = content.pages.length > 1;
  content.page = page;
  content.style.setProperty("--page-top", `${top}px`);
  content.style.transform = `scale(${content.scale}) translateY(${-top}px)`;
  content.style.clipPath = isSplit ? `xywh(-10px ${top}px calc(100% + 20px) ${bottom - top}px)` : "";
  if (isSplit) content.parentElement.dataset.page = `(${page + 1}/${content.pages.length})`;
  else delete content.parentElement.dataset.page;
}
