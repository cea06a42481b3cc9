// The plugin's two watchers on the preprocessor. Neither walks the AST, so they cost next to nothing.
#include "compiler/attributes/Names.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace lanewise {
namespace {

/// SYCL puts kernel attributes after the parameter list, where C++ gives them to the function's type and
/// clang shows them to no plugin. So this repeats each one as the first statement of the body:
///
///     [=](id<1>) [[sycl::reqd_sub_group_size(N)]] { [[sycl::reqd_sub_group_size(N)]]; ...
class TrailingAttributeRepeater {
public:
  explicit TrailingAttributeRepeater(Preprocessor& PP) : PP(PP) {}

  void operator()(const Token& Next) {
    if (!Specifier.empty())
      continueSpecifier(Next);
    else if (Next.is(tok::l_square) && Previous.is(tok::l_square) && endsDeclarator(BeforePrevious))
      Specifier = {Previous, Next};
    else if (!Pending.empty())
      awaitBody(Next);
    BeforePrevious = Previous.getKind();
    Previous = Next;
  }

private:
  static bool endsDeclarator(tok::TokenKind Kind) {
    return llvm::is_contained({tok::r_paren, tok::r_square, tok::kw_const, tok::kw_mutable, tok::kw_constexpr,
                               tok::kw_noexcept, tok::amp, tok::ampamp},
                              Kind);
  }

  /// Returns whether `Next` is outside all the brackets that it has counted.
  bool track(const Token& Next) {
    if (Next.isOneOf(tok::l_paren, tok::l_square)) ++Depth;
    if (Next.isOneOf(tok::r_paren, tok::r_square)) --Depth;
    return Depth <= 0;
  }

  void continueSpecifier(const Token& Next) {
    Specifier.push_back(Next);
    if (!track(Next) || Depth != -2) return;
    keepKernelAttributes();
    Specifier.clear();
    Depth = 0;
  }

  /// Only ours are repeated: another attribute in the same brackets may not be allowed on a statement.
  void keepKernelAttributes() {
    const ArrayRef<Token> All = Specifier;
    ArrayRef<Token> Rest = All.drop_front(2).drop_back(2);
    Depth = 0;
    while (!Rest.empty()) {
      const auto Attribute = Rest.take_until([&](const Token& T) { return track(T) && T.is(tok::comma); });
      Rest = Rest.drop_front(std::min(Attribute.size() + 1, Rest.size()));
      if (Attribute.size() < 3 || !Attribute[1].is(tok::coloncolon) || !Attribute[2].is(tok::identifier) ||
          annotation::forAttribute(Attribute[2].getIdentifierInfo()->getName()).empty())
        continue;
      for (const auto Part : {All.take_front(2), Attribute, All.take_back(2)})
        Pending.append(Part.begin(), Part.end());
    }
  }

  void awaitBody(const Token& Next) {
    if (!track(Next) || !Next.isOneOf(tok::l_brace, tok::semi)) return;
    if (Next.is(tok::l_brace)) {
      auto Statement = std::make_unique<Token[]>(Pending.size() + 1);
      Token* End = llvm::copy(Pending, Statement.get());
      *End = Next;
      End->setKind(tok::semi);
      PP.EnterTokenStream(std::move(Statement), Pending.size() + 1, /*DisableMacroExpansion=*/true,
                          /*IsReinject=*/true);
    } else if (Previous.is(tok::r_square) && llvm::any_of(Pending, hasArguments)) {
      PP.Diag(Pending.front(), diag::warn_pragma_message)
          << "a kernel attribute after the parameter list counts only on the function's definition; repeat "
             "it there, or move it to the start of this declaration";
    }
    Pending.clear();
    Depth = 0;
  }

  static bool hasArguments(const Token& T) { return T.is(tok::l_paren); }

  Preprocessor& PP;
  Token Previous{};
  tok::TokenKind BeforePrevious = tok::unknown;
  int Depth = 0;
  /// The `[[...]]` being read.
  SmallVector<Token, 16> Specifier;
  /// The attributes that wait for their function's body.
  SmallVector<Token, 16> Pending;
};

/// Kernels are compiled once, with the host's code, so a branch kept for the device is never taken.
class DeviceOnlyWatcher : public PPCallbacks {
public:
  explicit DeviceOnlyWatcher(Preprocessor& PP) : PP(PP) {}

  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Ifdef(SourceLocation, const Token& Name, const MacroDefinition&) override { check(Name); }
  void Ifndef(SourceLocation, const Token& Name, const MacroDefinition&) override { check(Name); }
  void Elifdef(SourceLocation, const Token& Name, const MacroDefinition&) override { check(Name); }
  void Elifndef(SourceLocation, const Token& Name, const MacroDefinition&) override { check(Name); }
  void Defined(const Token& Name, const MacroDefinition&, SourceRange) override { check(Name); }

private:
  void check(const Token& Name) {
    if (Warned || !Name.getIdentifierInfo()->isStr("__SYCL_DEVICE_ONLY__") ||
        PP.getSourceManager().isInSystemHeader(Name.getLocation()) ||
        PP.isMacroDefined("LANEWISE_NO_DEVICE_ONLY_WARNING"))
      return;
    Warned = true;
    // -Werror leaves this kind of warning alone, so it breaks no build that icpx accepts.
    PP.Diag(Name, diag::warn_pragma_message)
        << "Lanewise never defines __SYCL_DEVICE_ONLY__, so kernels take this file's host branches; define "
           "LANEWISE_NO_DEVICE_ONLY_WARNING if they are safe to run in parallel";
  }

  Preprocessor& PP;
  bool Warned = false;
};

class FrontEndAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& Compiler, StringRef) override {
    Preprocessor& PP = Compiler.getPreprocessor();
    PP.setTokenWatcher(TrailingAttributeRepeater(PP));
    PP.addPPCallbacks(std::make_unique<DeviceOnlyWatcher>(PP));
    return std::make_unique<ASTConsumer>();
  }
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<FrontEndAction> Register("lanewise", "SYCL kernel attributes");

} // namespace
} // namespace lanewise
