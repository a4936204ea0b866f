#include "absl/strings/str_cat.h"
#include "format_fixture.h"
#include "records.h"

namespace test {
namespace {

class IniTest : public FormatFixture {
 protected:
  IniTest() : FormatFixture("a.ini") {}
};

TEST_F(IniTest, SectionsAreNestedKeys) {
  ExpectValues(
      "; A comment.\nt_rate = 0.5\n[t.db]\npool-size: 8\n\n[t]  # Another.\n"
      "  on\n  ports = 80, 443 ; Two.\n[t.limits]\na.b = 1\n[t]\nname "
      "=\n[t.limits]\nc = 2",
      {{"t_rate", "0.5"},
       {"t_db_pool_size", "8"},
       {"t_on", "true"},
       {"t_ports", "80,443"},
       {"t_limits", "a.b=1,c=2"},
       {"t_name", ""}});
}

TEST_F(IniTest, QuotesAndComments) {
  const std::string long_text(5000, 'x');
  for (const auto& [written, value] :
       knobs::KeysAndTexts{{"a;b#c=d:e", "a;b#c=d:e"},
                           {"a b  # Note.", "a b"},
                           {"; Note.", ""},
                           {"\" a ; b \" ; Note.", " a ; b "},
                           {"'#fff'", "#fff"},
                           {R"("a" "b")", R"("a" "b")"},
                           {R"(C:\new)", R"(C:\new)"},
                           {long_text, long_text}})
    ExpectValues(absl::StrCat("#", long_text, "\nt_name = ", written),
                 {{"t_name", value}});
}

TEST_F(IniTest, AnIndentedLineContinuesAValue) {
  ExpectValues("[t]\nhosts =\n  a\n  # Not b.\n  c:80\non  ; A switch.",
               {{"t_hosts", "a,c:80"}, {"t_on", "true"}});
}

TEST_F(IniTest, AnEmptySectionIsAnEmptyMap) {
  ASSERT_OK(limits.SetDefault({{"a", 1}}));
  ExpectValues("[t.db]\n[t.limits]", {{"t_limits", ""}});
}

TEST_F(IniTest, ASectionMayBeARecord) {
  auto& main = Define<Listener>("t_main", {"a", 1});
  ASSERT_OK(Load("[t.main]\nport = 2\n[t.main.tls]\ncertFile = c"));
  EXPECT_EQ(main.Get().port, 2);
  EXPECT_EQ(main.Get().tls.value_or(Tls()).cert_file, "c");
  ExpectRefused({{"[t.main]\n\nport = 0", "line 3"}});
}

TEST_F(IniTest, ErrorsNameTheCause) {
  ExpectRefused({
      {"t_db_pool_size = 2\nhunter2 two", "line 2: not valid INI"},
      {"[t\non = 1", "line 1: not valid INI"},
      {"[t] on = 1", "text follows"},
      {"[" + std::string(49, 's') + "]\na = 1", "limit of 48 bytes"},
      {"t_name = a\n t_token = hunter2", "line 2: this line is indented"},
      {"t_name =\n t_token = hunter2", "line 2: this line is indented"},
      {"t_name = a\n t_on: 1", "line 2: this line is indented"},
      {"t_name =\xc2\xa0x", "no-break space"},
      {"\nt_name = \xe9", "line 2: it is not UTF-8"},
      {"[t.typo]", "unknown option"},
      {"t_name = #fff", "may start a comment"},
      {"t_name", "not a bool"},
      {"t_on = 1\nt_on = 0", "duplicate"},
      {"t_on = 1\rt_name = a", "carriage return"},
      {"#" + std::string(1 << 20, '#'), "1 MiB"},
  });
}

}  // namespace
}  // namespace test
