! Each kind of procedure that gfortran has its own kind of symbol for.
module heat_solver
  implicit none
  interface
    module subroutine smooth(x)
      real(8), intent(inout) :: x
    end subroutine
  end interface
contains
  subroutine relax(x)
    real(8), intent(inout) :: x
    call sweep()
  contains
    subroutine sweep()
      x = x + sin(x)
    end subroutine
  end subroutine

  subroutine spread_out(x)
    real(8), intent(inout) :: x(10)
    integer :: i
    !$omp parallel do
    do i = 1, 10
      x(i) = x(i) + 1
    end do
  end subroutine
end module

submodule (heat_solver) details
contains
  module subroutine smooth(x)
    real(8), intent(inout) :: x
    call helper(x)
  end subroutine

  subroutine helper(x)
    real(8), intent(inout) :: x
    x = x / 2
  end subroutine
end submodule

subroutine old_style(x)
  real(8) :: x
  x = x * 2
end subroutine

program heat
  use heat_solver
  real(8) :: x = 1
  call relax(x)
  call smooth(x)
  call old_style(x)
  print *, x
end program
