// What test_browser.c asks of a page. It is evaluated in the page, and reads only what is shown.
"use strict";

const visible = (selector) =>
  [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

const withText = (selector, text) =>
  visible(selector).find((element) => element.innerText.includes(text));

const shownText = (selector) => visible(selector).map((element) => element.innerText).join("|");

// The benchmarks in the table, in order.
const rows = () => shownText("#benchmarks tbody th");

// Where on the screen a point of an element lies, as shares of its width and height.
function place(element, across = 0.5, down = 0.5) {
  element.scrollIntoView({ block: "center" });
  const box = element.getBoundingClientRect();
  return { x: box.left + across * box.width, y: box.top + down * box.height };
}

const heading = (title) => place(withText("#benchmarks thead th", title));

// Over one of a chart's results, counted from 1. They are evenly spaced.
const result = (chart, number, count) => place(visible(chart)[0], (number - 0.5) / count);

const overflows = () => document.documentElement.scrollWidth > document.documentElement.clientWidth;
