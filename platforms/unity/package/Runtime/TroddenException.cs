using System;

namespace Trodden
{
    /// <summary>How a call went. Later releases may add errors.</summary>
    public enum Status
    {
        /// <summary>It went well.</summary>
        Ok,
        /// <summary>A length is wrong, or a value is out of its range.</summary>
        Invalid,
        /// <summary>A scene, a file that it names or the file that tracks are paged to is wrong, or cannot be used.</summary>
        File,
        /// <summary>Bytes do not hold a save or a tick: they are damaged, or from a newer release.</summary>
        Unreadable,
        /// <summary>A save belongs to other ground, or a tick is not the next.</summary>
        Mismatch,
        /// <summary>A bug in Trodden. Objects that the call was changing can only be disposed from now on.</summary>
        Bug,
    }

    /// <summary>Trodden has refused a call. The message says why.</summary>
    public sealed class TroddenException : Exception
    {
        /// <summary>The kind of error.</summary>
        public Status Status { get; }

        internal TroddenException(Status status, string message) : base(message) => Status = status;
    }
}
