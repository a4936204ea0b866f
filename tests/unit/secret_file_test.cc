#include "support.h"

namespace test {
namespace {

class SecretFileTest : public KnobsTest {
 protected:
  Option<std::string>& token =
      Define<std::string>("t_token", "none", {.secret = true});
};

TEST_F(SecretFileTest, IsReadLessOneNewlineUnlessTheVariableIsSet) {
  const ScopedEnv file("T_TOKEN_FILE", Write("token", " hunter2\n\r\n"));
  EXPECT_EQ(token.Get(), " hunter2\n");
  EXPECT_EQ(Registry().Explain("t_token")->winner.origin, "T_TOKEN_FILE");
  EXPECT_THAT(knobs::DumpText(), Not(HasSubstr("hunter2")));
  const ScopedEnv variable("T_TOKEN", "direct");
  EXPECT_EQ(token.Get(), "direct");
  const ScopedEnv emptied("T_TOKEN", "");
  EXPECT_EQ(token.Get(), " hunter2\n");
}

TEST_F(SecretFileTest, APipeIsReadOnce) {
  const Pipe pipe("hunter2");
  const ScopedEnv file("T_TOKEN_FILE", pipe.path());
  EXPECT_OK(Registry().ReloadEnv());
  EXPECT_OK(knobs::ReloadFiles());
  EXPECT_EQ(token.Get(), "hunter2");
}

TEST_F(SecretFileTest, TheEndOfAWrappedSecretIsNotListed) {
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_TOKEN=abc\nhunter2==\nOTHER=1")));
  EXPECT_THAT(knobs::ReloadFiles()->ignored, ElementsAre("OTHER"));
}

TEST_F(SecretFileTest, IsOnlyForSecretsAndNotAnotherOptionsVariable) {
  const auto& plain = Define<std::string>("t_plain", "none");
  const auto& path = Define<std::string>("t_path", "", {.env = "T_TOKEN_FILE"});
  const ScopedEnv first("T_PLAIN_FILE", Write("token", "hunter2"));
  const ScopedEnv second("T_TOKEN_FILE", Path("token"));
  EXPECT_EQ(plain.Get(), "none");
  EXPECT_EQ(token.Get(), "none");
  EXPECT_EQ(path.Get(), Path("token"));
}

TEST_F(SecretFileTest, ABadFileIsABadVariableUntilItIsMended) {
  const auto& pin = Define("t_pin", 0, {.secret = true});
  const ScopedEnv file("T_PIN_FILE", Path("pin"));
  EXPECT_ERROR(Registry().Validate(), kNotFound,
               "t_pin: variable T_PIN_FILE: No such file");
  Write("pin", "hunter2");
  EXPECT_OK(knobs::ReloadFiles());
  EXPECT_FALSE(Registry().ReadText("t_pin").ok());
  Write("pin", "1234\n");
  EXPECT_OK(knobs::ReloadFiles());
  EXPECT_EQ(pin.Get(), 1234);
  Write("pin", "hunter2");
  EXPECT_THAT(Describe(knobs::ReloadFiles()),
              ::testing::AllOf(HasSubstr("bad value <secret>"),
                               Not(HasSubstr("hunter2"))));
  EXPECT_EQ(pin.Get(), 1234);
}

TEST_F(SecretFileTest, RotatesInTheSameCommitAsTheFiles) {
  const auto& user = Define<std::string>("t_user", "");
  const ScopedEnv file("T_TOKEN_FILE", Write("token", "first-token"));
  ASSERT_OK(knobs::LoadFile(Write("a.env", "T_USER=first")));
  Write("token", "");
  EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, Path("token"),
               "it is empty");
  EXPECT_EQ(user.Get() + token.Get(), "firstfirst-token");
  Write("a.env", "T_USER=second");
  Write("token", "second-token");
  const absl::StatusOr<knobs::Outcome> outcome = knobs::ReloadFiles();
  ASSERT_OK(outcome);
  EXPECT_EQ(user.Get() + token.Get(), "secondsecond-token");
  EXPECT_THAT(Changes(*outcome), ElementsAre("t_token: <secret> -> <secret>",
                                             "t_user: first -> second"));
}

}  // namespace
}  // namespace test
