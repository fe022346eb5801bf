#pragma once

namespace profrt::base {

template <typename Signature>
class FunctionRef;

/// A callable that outlives the call to which it is passed. Unlike a template parameter, it leaves one copy of the
/// callee's code in every host.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable) noexcept  // NOLINT(google-explicit-constructor)
      : callable_(&callable), call_([](const void* stored, Arguments... arguments) noexcept -> Result {
          return (*static_cast<const Callable*>(stored))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const noexcept { return call_(callable_, arguments...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...) noexcept;
};

}  // namespace profrt::base
