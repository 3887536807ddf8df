#include "driver/report/page.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <set>

#include "driver/report/text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.4 system-ui, sans-serif; color: #222; background: #fff; margin: 24px auto;
  padding: 0 24px; max-width: 1280px; min-width: 900px }
h1 { font-size: 22px; overflow-wrap: anywhere }
h2 { font-size: 17px; margin: 28px 0 4px }
p { margin: 4px 0 8px; color: #555 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 16px }
dt { color: #555 }
dd { margin: 0; overflow-wrap: anywhere }
.pointwise { --c: #8a94a0 } .rows { --c: #2a9d8f } .contraction { --c: #3572c6 }
.winograd { --c: #8456c4 } .stencil { --c: #e08a1e } .routine { --c: #cc4b4b }
.scratch { --c: #d5d9de }
.key { display: inline-block; width: 10px; height: 10px; margin: 0 4px 0 12px; background: var(--c) }
.chart { display: grid; grid-template-columns: 72px 1fr; gap: 0 6px; color: #555; font-size: 12px }
.chart svg { width: 100%; border: solid #999; border-width: 0 0 1px 1px; background: #fafbfc }
.ticks { display: flex; justify-content: space-between }
.up { flex-direction: column; text-align: right }
rect, circle { fill: var(--c) }
rect { stroke: #0006; stroke-width: .3; vector-effect: non-scaling-stroke }
rect:hover { fill: #222 }
path { fill: none; stroke: var(--c); stroke-width: 1.5; opacity: .6 }
.graph { display: flex; align-items: flex-start }
.graph svg { flex: none }
table { border-spacing: 0; table-layout: fixed; width: 100%; font-size: 12px }
th, td { height: 22px; padding: 0 6px; text-align: left; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis }
th { position: sticky; top: 0; background: #fff; box-shadow: 0 1px #999 }
.number { text-align: right; font-variant-numeric: tabular-nums }
.bar { background: linear-gradient(to left, #cfdff5 var(--share), #0000 0) }
tr:nth-child(odd) { background: #f5f6f8 }
tr:hover, tr:target { background: #fff3c4 }
tr { scroll-margin-top: 88px }
</style>
)";

constexpr int kRowPixels = 22;  // As in the style above.
constexpr size_t kCostliestShown = 8;

std::string Text(std::string_view text) {
  std::string html;
  llvm::raw_string_ostream stream(html);
  llvm::printHTMLEscaped(Escape(text), stream);
  return html;
}

std::string CountText(double count) {
  if (count < 1e3) return std::format("{:.0f}", count);
  if (count < 1e6) return std::format("{:.1f} k", count / 1e3);
  return count < 1e9 ? std::format("{:.1f} M", count / 1e6) : std::format("{:.1f} G", count / 1e9);
}

std::string RoundedBytes(double bytes) { return ByteText(static_cast<int64_t>(bytes)); }

// A figure for each step.
struct Series {
  void Add(double value) {
    values.push_back(value);
    most = std::max(most, value);
  }

  std::string (*spell)(double);
  std::vector<double> values;
  double most = 0;
};

class Page {
 public:
  explicit Page(const Outline& outline) : outline_(outline), steps_(outline.steps) {
    std::vector<int64_t> change(steps_.size() + 1);
    for (const Outline::Stay& stay : outline.stays) {
      change[stay.first_step] += stay.bytes;
      change[stay.last_step + 1] -= stay.bytes;
    }
    std::partial_sum(change.begin(), change.end(), change.begin());
    for (size_t i = 0; i < steps_.size(); ++i) {
      work_.Add(static_cast<double>(steps_[i].multiply_adds.value_or(0)) *
                static_cast<double>(steps_[i].launches.value_or(1)));
      weights_.Add(static_cast<double>(steps_[i].weight_bytes));
      alive_.Add(static_cast<double>(change[i]));
    }
  }

  std::string Sections() const { return Legend() + Memory() + Costs() + Declined() + Graph(); }

 private:
  std::string Legend() const {
    std::string html = std::format("<p>{} steps, each a kernel or a routine:", steps_.size());
    std::set<std::string> families;
    for (const Outline::Step& step : steps_) families.insert(step.family);
    for (const std::string& family : families) {
      html += std::format("<span class='key {0}'></span>{0}", family);
    }
    std::vector<std::string> values;
    for (const auto& [name, value] : outline_.dimensions) {
      values.push_back(std::format("{} = {}", Text(name), value));
    }
    if (values.empty()) return html + "</p>\n";
    return std::format("{}</p>\n<p>The figures below are for {}. Choose others with --dim.</p>\n",
                       html, llvm::join(values, ", "));
  }

  // A block of a chart, which leads to the row of its first step.
  std::string Block(size_t first_step, size_t last_step, double bottom, double height, double top,
                    const std::string& family, const std::string& label) const {
    if (height <= 0) return "";
    return std::format(
        "<a href='#step{0}'><rect class='{1}' x='{0}' width='{2}' y='{3:.3f}' height='{4:.3f}'>"
        "<title>{5}</title></rect></a>\n",
        first_step, family, last_step + 1 - first_step, 100 * (top - bottom - height) / top,
        100 * height / top, label);
  }

  std::string Chart(const std::string& blocks, int pixels, double top,
                    std::string (*spell)(double)) const {
    return std::format(
        "<div class='chart'><div class='ticks up'><span>{}</span><span>{}</span><span>0</span>"
        "</div>\n<svg viewBox='0 0 {} 100' height='{}' preserveAspectRatio='none'>\n{}</svg>"
        "<div></div><div class='ticks'><span>step 0</span><span>step {}</span></div></div>\n",
        spell(top), spell(top / 2), steps_.size(), pixels, blocks, steps_.size() - 1);
  }

  std::string Memory() const {
    const auto tensors = static_cast<double>(outline_.tensor_bytes);
    const auto scratch = static_cast<double>(outline_.scratch_bytes);
    const double top = tensors + scratch;
    std::string blocks = Block(0, steps_.size() - 1, tensors, scratch, top, "scratch",
                               "One thread's scratch, " + RoundedBytes(scratch));
    for (const Outline::Stay& stay : outline_.stays) {
      blocks += Block(
          stay.first_step, stay.last_step, static_cast<double>(stay.offset),
          static_cast<double>(stay.bytes), top, steps_[stay.first_step].family,
          std::format("{}, {}\n{}", Text(stay.type), ByteText(stay.bytes), Text(stay.origin)));
    }
    return std::format(
        "<h2>Memory over time</h2>\n<p>Each block is a tensor at its offset in the workspace. The "
        "peak is {0}, at <a href='#step{1}'>step {1}</a>. Tensors in the arena are not shown.</p>\n"
        "{2}",
        RoundedBytes(alive_.most), std::ranges::max_element(alive_.values) - alive_.values.begin(),
        Chart(blocks, 260, top, RoundedBytes));
  }

  std::string Bars(const Series& series, int pixels) const {
    std::string blocks;
    for (size_t i = 0; i < steps_.size(); ++i) {
      blocks += Block(i, i, 0, series.values[i], series.most, steps_[i].family,
                      series.spell(series.values[i]) + '\n' + Origins(i, "\n"));
    }
    return Chart(blocks, pixels, series.most, series.spell);
  }

  std::string Costs() const {
    std::vector<size_t> order(steps_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return work_.values[i]; });
    order.resize(std::min(order.size(), kCostliestShown));
    return "<h2>Cost per kernel</h2>\n<p>Multiply-adds in a call, counted and not timed. A loop "
           "with no bound counts once.</p>\n" +
           Bars(work_, 140) + "<p>Weights that it uses.</p>\n" + Bars(weights_, 90) +
           "<p>The steps with the most multiply-adds.</p>\n" + Table(order, "");
  }

  std::string Declined() const {
    std::string html;
    for (const auto& [reason, origins] : outline_.remarks) {
      html += std::format("<details><summary>{} ({} {})</summary><p>{}</p></details>\n",
                          Text(reason), origins.size(), origins.size() == 1 ? "node" : "nodes",
                          llvm::join(llvm::map_range(origins, Text), "<br>"));
    }
    return html.empty() ? "" : "<h2>Faster forms that did not apply</h2>\n" + html;
  }

  std::string Graph() const {
    std::vector<size_t> order(steps_.size());
    std::iota(order.begin(), order.end(), 0);
    return "<h2>The graph by kernel</h2>\n<p>Steps in the order that they run. A line goes down "
           "from each to those that read its result.</p>\n<div class='graph'>" +
           Lines() + Table(order, "step") + "</div>\n";
  }

  // A result keeps a lane to itself until its last reader, which may take the lane over.
  std::vector<size_t> AssignLanes() const {
    std::vector<size_t> last_reader(steps_.size()), lanes, busy_until;
    for (size_t i = 0; i < steps_.size(); ++i) {
      last_reader[i] = i;
      for (const size_t source : steps_[i].sources) last_reader[source] = i;
    }
    for (size_t i = 0; i < steps_.size(); ++i) {
      const auto free = std::ranges::find_if(busy_until, [&](size_t step) { return step <= i; });
      lanes.push_back(free - busy_until.begin());
      if (free == busy_until.end()) busy_until.emplace_back();
      busy_until[lanes.back()] = last_reader[i];
    }
    return lanes;
  }

  std::string Lines() const {
    // Lanes crowd together towards the right, so that any number of them fit.
    constexpr double kMargin = 7, kMostPixels = 180, kHalfwayLane = 11;
    const std::vector<size_t> lanes = AssignLanes();
    const auto x_of = [&](size_t lane) {
      return kMargin +
             kMostPixels * (1 - kHalfwayLane / (kHalfwayLane + static_cast<double>(lane)));
    };
    const auto x = [&](size_t i) { return x_of(lanes[i]); };
    const auto y = [](size_t i) { return (i + 1) * kRowPixels + kRowPixels / 2; };
    std::string lines, dots;
    for (size_t i = 0; i < steps_.size(); ++i) {
      for (const size_t source : steps_[i].sources) {
        lines += std::format(
            "<path class='{0}' d='M{1:.1f} {2}V{3}C{1:.1f} {5} {4:.1f} {3} {4:.1f} {5}'/>\n",
            steps_[source].family, x(source), y(source), y(i) - kRowPixels, x(i), y(i));
      }
      dots += std::format("<circle class='{}' cx='{:.1f}' cy='{}' r='4.5'/>\n", steps_[i].family,
                          x(i), y(i));
    }
    return std::format("<svg width='{:.0f}' height='{}'>\n{}{}</svg>",
                       x_of(std::ranges::max(lanes)) + kMargin, y(steps_.size()), lines, dots);
  }

  std::string Origins(size_t i, std::string_view separator) const {
    return llvm::join(llvm::map_range(steps_[i].origins, Text), separator);
  }

  static std::string Cell(const Series& series, size_t i) {
    if (series.values[i] == 0) return "<td>";
    return std::format("<td class='number bar' style='--share: {:.0f}%'>{}",
                       100 * series.values[i] / series.most, series.spell(series.values[i]));
  }

  // With an `anchor`, each row is named by that and its step.
  std::string Table(const std::vector<size_t>& order, std::string_view anchor) const {
    std::string html =
        "<table><tr><th class='number' width='36'>Step<th width='76'>Kernel<th>ONNX nodes"
        "<th width='150'>Result<th class='number' width='64'>Launches"
        "<th class='number' width='96'>Multiply-adds<th class='number' width='72'>Weights"
        "<th class='number' width='72'>Alive\n";
    for (const size_t i : order) {
      const Outline::Step& step = steps_[i];
      html += std::format(
          "<tr{0}><td class='number'><a href='#step{1}'>{1}</a><td title='{2}'>{3}"
          "<td title='{4}'>{5}<td title='{6}'>{6}<td class='number'>{7}{8}{9}{10}\n",
          anchor.empty() ? "" : std::format(" id='{}{}'", anchor, i), i, Text(step.method),
          step.family, Origins(i, "\n"), Origins(i, ", "), Text(step.result),
          step.launches ? std::to_string(*step.launches) : "?",
          step.multiply_adds ? Cell(work_, i) : "<td class='number'>?", Cell(weights_, i),
          Cell(alive_, i));
    }
    return html + "</table>\n";
  }

  const Outline& outline_;
  const std::vector<Outline::Step>& steps_;
  Series work_{CountText}, weights_{RoundedBytes}, alive_{RoundedBytes};
};

}  // namespace

std::string MakePage(const std::string& title, const Facts& facts, const Outline& outline) {
  std::string html = std::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n<dl>\n", kHead, Text(title));
  for (const auto& [label, text] : facts) {
    html += std::format("<dt>{}<dd>{}\n", Text(label), Text(text));
  }
  html += "</dl>\n";
  return (outline.steps.empty() ? html : html + Page(outline).Sections()) + "</html>\n";
}

}  // namespace sylvite
