library;

pub trait Make<T> {
    fn make(value: T) -> Self;
}

pub trait Become<T> {
    fn becomes(self) -> T;
}

impl<T, U> Become<U> for T
where
    U: Make<T>,
{
    fn becomes(self) -> U {
        U::make(self)
    }
}
