// Every grouping was once on one page, so a bookmark may name its part after a #.
{
  const part = location.hash.slice(1);
  const query = new URLSearchParams(location.search);
  const offered = [...document.querySelectorAll("[name=by] option")].map((option) => option.value);
  if (!query.has("by") && offered.includes(part)) {
    query.set("by", part);
    location.replace(`${location.pathname}?${query}`);
  }
}
